# Written by arl. Edits are overwritten.
c = get_config()


def steps(names):
    return [f"nbgrader.preprocessors.{name}" for name in names.split()]


# The source notebooks hold stubs already.
c.GenerateAssignment.preprocessors = steps(
    "LockCells CheckCellMetadata ComputeChecksums SaveCells ClearHiddenTests ClearMarkScheme ComputeChecksums"
)
# Nothing is executed here. `arl grade` runs answers in its sandbox, and puts each test's result in its cell.
c.Autograde.sanitize_preprocessors = steps("OverwriteCells CheckCellMetadata")
c.Autograde.autograde_preprocessors = steps("SaveAutoGrades AssignLatePenalties")
c.GenerateFeedback.preprocessors = steps("GetGrades ClearHiddenTests ClearMarkScheme") + [
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor"
]
