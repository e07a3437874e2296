// @ts-check
// What `npm start` and `npm test` run first. In a fresh clone nothing is installed or compiled yet, so
// this is plain JavaScript with no dependencies. It installs and builds what is stale, then runs `arl`.
// With no arguments it stops there, which is how npm builds the package for a tarball or from a git URL.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { join } = require("node:path");
const { withLock } = require("./lock.js");
const { requireNode } = require("./node-version.js");

const root = join(__dirname, "..");
const buildStamp = join(root, "dist", ".built");
// No install script is needed. The last two undo what an outer npm command passes down.
const installFlags =
  "--include=dev --ignore-scripts --no-audit --no-fund --loglevel=error --no-global --no-dry-run";
const buildInputs = ["src", "scripts", "package-lock.json", "tsconfig.json", "tsconfig.build.json"];

/**
 * @param {string} file
 * @returns {Record<string, {version?: string, optional?: boolean}>}
 */
function packagesOf(file) {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")).packages : {};
}

/** npm writes its record of node_modules last, so an interrupted install shows as missing packages. */
function isInstalled() {
  const installed = packagesOf(join(root, "node_modules", ".package-lock.json"));
  return Object.entries(packagesOf(join(root, "package-lock.json"))).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/**
 * @param {string} path
 * @returns {number}
 */
function lastChange(path) {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...fs.readdirSync(path).map((name) => lastChange(join(path, name))));
}

function isBuilt() {
  return buildInputs.every((input) => lastChange(join(root, input)) < lastChange(buildStamp));
}

/**
 * @param {string} title
 * @param {string} command
 */
function step(title, command) {
  console.error(`${title} ...`);
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`\`${command}\` failed. Mend what it reports above, then try again.`);
}

async function prepare() {
  requireNode();
  // An installed package comes built, and may be read-only.
  if (!fs.existsSync(join(root, "src"))) return;
  await withLock(join(root, ".arl", "build.lock"), async () => {
    if (!isInstalled()) step("Installing the npm packages", `npm ci ${installFlags}`);
    if (isBuilt()) return;
    const started = new Date();
    step("Compiling the library", "npm run --silent build");
    fs.writeFileSync(buildStamp, "");
    fs.utimesSync(buildStamp, started, started);
  });
}

prepare().then(
  () => process.argv.length > 2 && require("./arl.js"),
  (error) => {
    console.error(`arl: ${error.message}`);
    process.exitCode = 1;
  },
);
