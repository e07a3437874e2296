# Sphinx's settings for `arl site`, which copies this folder and puts the notebooks beside this file.

import json
import re
from pathlib import Path

from docutils import nodes

project = html_title = "Agentic RL in TypeScript"
language = "en"
# The second writes .nojekyll, without which GitHub Pages would hide _static/.
extensions = ["myst_nb", "sphinx.ext.githubpages"]

# The outputs are the saved ones.
nb_execution_mode = "off"
nb_merge_streams = True

# Markdown as JupyterLab reads it. A heading's anchor is its text, with hyphens for spaces.
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
suppress_warnings = ["myst.header", "misc.highlighting_failure"]

# MathJax's menu is off because some of its choices fetch code from elsewhere.
mathjax_path = "mathjax/es5/tex-chtml-full.js"
mathjax3_config = {"options": {"enableMenu": False}}

html_theme = "furo"
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["course.css"]
html_js_files = ["course.js"]
html_copy_source = html_show_sourcelink = html_show_copyright = html_use_index = False


def keep_formulas_as_written(app, document):
    """Sphinx would put a formula of several lines into a `split`, where its tag is an error."""
    for formula in document.findall(nodes.math_block):
        formula["nowrap"] = True
        formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]


def add_to_search(app, document, page):
    """One entry for each section, for static/search.js. What cells print is left out."""
    for section in document.findall(nodes.section):
        text, code, formulas = [], [], []

        def read(node):
            if isinstance(node, (nodes.math, nodes.math_block)):
                is_inline = isinstance(node, nodes.math)
                text.append("\ue000" if is_inline else " … ")
                formulas.extend([rf"\({node.astext()}\)"] if is_inline else [])
            elif isinstance(node, nodes.literal_block):
                code.append(re.sub(r"(?ms)^import\b.*?;$", "", node.astext()))
            elif isinstance(node, nodes.Text):
                text.append(node.astext())
            elif not isinstance(node, (nodes.section, nodes.raw, nodes.comment)) and "cell_output" not in node["classes"]:
                for child in node.children:
                    read(child)
                text.append("" if isinstance(node, nodes.Inline) else " ")

        for child in section.children[1:]:
            read(child)
        heading = "".join("…" if isinstance(each, nodes.math) else each.astext() for each in section[0].children)
        sections.append(
            {
                "page": page,
                "anchor": section["ids"][0],
                "title": app.env.titles[page].astext(),
                "heading": heading,
                "text": " ".join("".join(text).split()),
                "code": " ".join(" ".join(code).split()),
                "formulas": formulas,
            }
        )


def add_run_link(app, page, template, context, document):
    """Each page leads to its own notebook, in the JupyterLite that lies beside the pages."""
    notebook = page if document is not None and page != "index" else "course-map"
    what = "this page" if notebook == page else "the course"
    context["theme_announcement"] = (
        f'<a class="run" href="lab/lab/index.html?path={notebook}.ipynb">Run {what} in your browser</a>'
        '<span class="installed">, or install it: <code>npm start</code></span>'
    )


def write_search(app, error):
    """A script, since a page that was opened as a file may not read other files. Sphinx's own search is emptied."""
    if error is None:
        out = Path(app.outdir)
        (out / "_static" / "sections.js").write_text(f"const sections = {json.dumps(sections)};\n", "utf-8")
        (out / "searchindex.js").write_text("")
        (out / "_static" / "sphinx_highlight.js").write_text("const SPHINX_HIGHLIGHT_ENABLED = false;\n")


sections = []


def setup(app):
    app.connect("doctree-resolved", add_to_search)
    app.connect("html-page-context", add_run_link)
    app.connect("build-finished", write_search)
    app.connect("doctree-read", keep_formulas_as_written)
