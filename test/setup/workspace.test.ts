import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeChanges } from "../../src/setup/editions.js";
import { fillWorkspace } from "../../src/setup/workspace.js";
import { contentsOf, scratchFolder } from "../fixtures/files.js";

function save(folder, name, { text = "Old text", answer = "stub", outputs = [] } = {}) {
  const cells = [
    { source: [text], metadata: {}, outputs },
    { source: [answer], metadata: { nbgrader: { grade_id: "x", solution: true } } },
  ];
  writeFileSync(join(folder, name), JSON.stringify({ cells }));
}
const sources = (...path) =>
  JSON.parse(readFileSync(join(...path), "utf8")).cells.flatMap(({ source }) => source);

test("after an upgrade the learner is told once what changed, and every file of theirs is as it was", async () => {
  const [course, workspace] = [scratchFolder(), scratchFolder()];
  const upgrade = async () => {
    const { ".editions.json": record, ...theirs } = contentsOf(workspace);
    const filling = await fillWorkspace(workspace, course);
    expect(contentsOf(workspace), String(record)).toMatchObject(theirs);
    return filling;
  };
  for (const name of ["00.ipynb", "01.ipynb"]) save(course, name);
  await upgrade();
  save(workspace, "00.ipynb", { answer: "mine" });

  save(course, "00.ipynb", { text: "New text" });
  save(course, "01.ipynb", { outputs: ["other digits"] });
  save(course, "02.ipynb");
  const { written, changed } = await upgrade();
  expect(written).toEqual(["00.updated.ipynb", "02.ipynb"].map((name) => join(workspace, name)));
  expect(describeChanges(changed)).toContain("00.ipynb: see 00.updated.ipynb, which holds 1 of your answers");
  expect(sources(workspace, "00.updated.ipynb")).toEqual(["New text", "mine"]);
  expect(await upgrade()).toEqual({ written: [], changed: [] });

  save(workspace, "00.updated.ipynb", { answer: "mine, mended" });
  writeFileSync(join(workspace, "01.ipynb"), "damaged");
  for (const name of ["00.ipynb", "01.ipynb"]) save(course, name, { text: "Newest text" });
  await upgrade();
  expect(sources(workspace, "00.updated-2.ipynb")).toEqual(["Newest text", "mine, mended"]);
  expect(sources(workspace, "01.updated.ipynb")).toEqual(["Newest text", "stub"]);
});

test("an exercise that the learner has not touched gets its new starting code", async () => {
  const [course, workspace] = [scratchFolder(), scratchFolder()];
  save(course, "00.ipynb");
  await fillWorkspace(workspace, course);
  save(course, "00.ipynb", { answer: "mended stub" });
  const { changed } = await fillWorkspace(workspace, course);
  expect(changed).toEqual([{ name: "00.ipynb", updated: "00.updated.ipynb", answers: 0 }]);
  expect(sources(workspace, "00.updated.ipynb")).toEqual(["Old text", "mended stub"]);
});
