// No link within the project leads nowhere.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { listMasters } from "../../src/course/notebook/masters.js";

const withoutFences = (markdown) => markdown.replace(/^\s*```.*?^\s*```/gms, "");

/** The targets of links and images, in Markdown or HTML, that are not on the web. */
function internalLinks(markdown) {
  const prose = withoutFences(markdown).replace(/`[^`\n]*`|\$\$.*?\$\$/gs, "");
  const links = prose.matchAll(/\]\(([^)\s]+)(?: "[^"]*")?\)|^\[[^\]]+\]: (\S+)|(?:href|src)="([^"]+)"/gm);
  return [...links].map((match) => match.slice(1).join("")).filter((link) => !/^[a-z]+:/.test(link));
}

const headings = (markdown) => [...withoutFences(markdown).matchAll(/^#+ (.+)/gm)].map(([, text]) => text);
const gitHubAnchor = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
const jupyterAnchor = (heading) => heading.replaceAll(" ", "-");

function deadInPage(file, markdown = readFileSync(file, "utf8")) {
  return internalLinks(markdown).filter((link) => {
    const [path, anchor] = decodeURI(link).split("#");
    const target = path ? join(dirname(file), path) : file;
    if (!existsSync(target)) return true;
    if (anchor === undefined || !target.endsWith(".md")) return false;
    return !headings(readFileSync(target, "utf8")).map(gitHubAnchor).includes(anchor);
  });
}

/** Each notebook's text, taken from its master. */
const notebooks = Object.fromEntries(
  listMasters().map(({ name, file }) => {
    const cells = readFileSync(file, "utf8").split(/^\/\/ %%/m);
    const prose = cells.filter((cell) => cell.startsWith(" [markdown]")).join("\n");
    return [`${name}.ipynb`, prose.replace(/^\/\/ ?/gm, "")];
  }),
);

/** A learner's workspace holds nothing but notebooks, so a notebook may link only to those. */
function deadInNotebook(name, markdown = notebooks[name]) {
  return internalLinks(markdown).filter((link) => {
    const [path, anchor] = decodeURI(link).split("#");
    const target = notebooks[path || name];
    return !target || (anchor !== undefined && !headings(target).map(jupyterAnchor).includes(anchor));
  });
}

const docs = readdirSync("docs").filter((name) => name.endsWith(".md"));
const pages = ["README.md", "NOTICE.md", "data/README.md", ...docs.map((name) => `docs/${name}`)];

test.each(pages)("%s has no dead link", (file) => expect(deadInPage(file)).toEqual([]));

test.each(Object.keys(notebooks))("%s has no dead link", (name) => expect(deadInNotebook(name)).toEqual([]));

test("a missing file, a missing heading and a link out of the workspace are all found", () => {
  const page = "[a](setup.md#backends) [b](setup.md#nothing) ![c](none.png) `[d](code)` [e](https://a.test)";
  expect(deadInPage("docs/authoring.md", page)).toEqual(["setup.md#nothing", "none.png"]);
  const cell = '[a](07-grpo.ipynb) [b](07-gone.ipynb) [c](#Credit) [d](#None) <a href="../README.md">e</a>';
  expect(deadInNotebook("course-map.ipynb", cell)).toEqual(["07-gone.ipynb", "#None", "../README.md"]);
});
