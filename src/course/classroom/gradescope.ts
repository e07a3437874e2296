// The autograder for Gradescope: its zip archive, and the results file that it writes for one submission.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";
import { packageRoot } from "../../host/package.js";
import { inScratchFolder, writeWhole } from "../../io/write.js";
import { pack } from "../../setup/npm.js";
import { run } from "../../io/programs.js";
import {
  type Assignment,
  confinementOf,
  type Paths,
  pathsIn,
  pointsText,
  readAssignment,
  total,
} from "./assignment.js";
import { filesIn } from "./inbox.js";
import { standingsOf } from "./single.js";
import { submissionsIn } from "./submissions.js";

/** Gradescope copies this script from /autograder/source to /autograder. It works from both. */
const runAutograder = `#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
export PATH="$root/node/bin:$PATH" ARL_BACKEND=wasm
# Answers run as another user, who must not reach the tests or the results.
mkdir -p "$root/results"
chmod 700 "$root/source" "$root/results"
"$root/course/node_modules/.bin/arl" gradescope "$root/source" "$root/submission" "$root/results/results.json"
`;

/** The checks run on WebAssembly there, so it needs no Python and no compiler. */
const setup = `#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export PATH="$root/node/bin:$PATH"
if ! node --eval '[a, b] = process.versions.node.split("."); process.exit(a > 20 || (a == 20 && b >= 3) ? 0 : 1)' 2> /dev/null; then
  apt-get update && apt-get install -y curl ca-certificates
  cd "$(mktemp -d)"
  release=https://nodejs.org/dist/latest-v22.x
  curl -fsSL "$release/SHASUMS256.txt" | grep 'linux-x64.tar.gz$' > checksum
  curl -fsSLO "$release/$(awk '{ print $2 }' checksum)"
  sha256sum --check checksum
  mkdir -p "$root/node" && tar -xzf node-*.tar.gz -C "$root/node" --strip-components 1
fi
mkdir -p "$root/course"
npm install --prefix "$root/course" --no-audit --no-fund "$root/source/agentic-rl-course.tgz"
`;

/** It holds this very copy of the course, so the marks there are the marks here. */
export async function writeAutograder(assignment: Assignment, paths: Paths): Promise<void> {
  const zip = new ZipFile();
  const inside = pathsIn("");
  const add = (name: string, contents: string | Buffer, mode = 0o100644): void =>
    zip.addBuffer(Buffer.from(contents), name.replaceAll("\\", "/"), { mode });
  add("setup.sh", setup, 0o100755);
  add("run_autograder", runAutograder, 0o100755);
  add(inside.assignment, JSON.stringify(assignment));
  for (const name of assignment.files) add(join(inside.files, name), readFileSync(join(paths.files, name)));
  const course = await inScratchFolder("pack", async (to) => readFileSync(await pack(run, packageRoot, to)));
  add("agentic-rl-course.tgz", course);
  zip.end();
  await writeWhole(paths.gradescope, await buffer(zip.outputStream));
}

/**
 * The contents of Gradescope's results.json. Parts that the teacher marks are left to Gradescope's own rubrics.
 * Any hidden test would hide the student's total too, so flags go to `tellTeacher`, whose output only they see.
 */
export async function gradescopeResults(
  source: string,
  submitted: string,
  tellTeacher: (flag: string) => void,
): Promise<object> {
  const assignment = readAssignment(source);
  const { sheets, seed, files } = assignment;
  const [submission] = await submissionsIn(filesIn(submitted), sheets, files, () => ({ student: "student" }));
  const confinement = confinementOf(assignment, source);
  const standings = await standingsOf(sheets, submission?.work ?? new Map(), confinement, seed);
  const tests = standings.flatMap(({ column: { name, points }, outcome }) => {
    if (!outcome) return [];
    const [score, status] = outcome.status === "pass" ? [points, "passed"] : [0, "failed"];
    return [{ name, score, max_score: points, status, output: outcome.message, visibility: "visible" }];
  });
  const flags = standings.flatMap(
    ({ column, outcome }) => outcome?.flags.map((flag) => `${column.name} ${flag}.`) ?? [],
  );
  const manual = standings.filter(({ outcome }) => !outcome).map(({ column }) => column.points);
  const notes = [
    ...(submission?.notes ?? ["Nothing was handed in."]),
    ...(manual.length > 0 ? [`Your teacher marks the other ${pointsText(total(manual))}.`] : []),
  ];
  for (const flag of flags) tellTeacher(`Flag: ${flag}`);
  return {
    score: total(tests.map(({ score }) => score)),
    output: notes.join("\n"),
    output_format: "text",
    test_output_format: "text",
    test_name_format: "text",
    stdout_visibility: "hidden",
    extra_data: { flags },
    tests,
  };
}
