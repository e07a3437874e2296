// Publishes the built notebooks with Sphinx and MyST-NB, and beside them the course that runs. It executes nothing.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { packageRoot } from "../../host/package.js";
import { InputError } from "../../io/errors.js";
import { run } from "../../io/programs.js";
import { inScratchFolder } from "../../io/write.js";
import { installSiteTools, type SiteTools } from "../../setup/optional-tools.js";
import { checkSiteFolder, fillSiteFolder } from "./folder.js";
import { writePages } from "./pages.js";
import { writeRunnableCourse } from "./runnable.js";

export interface Site {
  /** The path of the first page. */
  index: string;
  pages: number;
  /** What Sphinx found wrong, such as a link that leads nowhere. Empty if nothing. */
  warnings: string;
}

/** `out` is touched only once the whole site has been built. `root` holds syllabus/ and notebooks/. */
export async function buildSite(
  out: string,
  onStatus: (text: string) => void,
  root = packageRoot,
): Promise<Site> {
  if (out.trim() === "") throw new InputError("--out needs the name of a folder.");
  const folder = resolve(out);
  checkSiteFolder(folder);
  return inScratchFolder("site", async (scratch) => {
    const source = join(scratch, "source");
    cpSync(join(packageRoot, "syllabus", "site"), source, { recursive: true });
    const pages = writePages(root, source);
    const tools = await installSiteTools();
    copyScripts(tools, join(source, "static"));
    onStatus(`Building ${pages} pages ...`);
    const warnings = await runSphinx(tools, scratch);
    await writeRunnableCourse(tools, root, join(scratch, "html", "lab"));
    await fillSiteFolder(folder, join(scratch, "html"));
    return { index: join(folder, "index.html"), pages, warnings: warnings.replaceAll(source + sep, "") };
  });
}

/** The pages carry their own MathJax and Plotly, each with its licence. */
function copyScripts({ mathjax }: SiteTools, into: string): void {
  const plotly = dirname(require.resolve("plotly.js-dist-min"));
  for (const part of ["LICENSE", "es5/tex-chtml-full.js", "es5/output/chtml/fonts/woff-v2"])
    cpSync(join(mathjax, part), join(into, "mathjax", part), { recursive: true });
  for (const part of ["LICENSE", "plotly.min.js"]) cpSync(join(plotly, part), join(into, "plotly", part));
}

/** Turns source/ into html/, and gives the warnings. */
async function runSphinx({ python }: SiteTools, scratch: string): Promise<string> {
  const options = ["--quiet", "--no-color", "--doctree-dir", "doctrees", "--warning-file", "warnings.txt"];
  // -I keeps out the user's own Python packages and settings.
  await run(python, ["-I", "-X", "utf8", "-m", "sphinx", ...options, "source", "html"], { cwd: scratch });
  const file = join(scratch, "warnings.txt");
  return existsSync(file) ? readFileSync(file, "utf8").trim() : "";
}
