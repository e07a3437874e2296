#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { requireNode } = require("./node-version.js");

requireNode();
if (existsSync(join(__dirname, "..", "dist", "cli", "main.js"))) {
  require("../dist/cli/main.js").main(process.argv);
} else {
  console.error("arl: the package is not built yet. Run `npm run setup` in the clone.");
  process.exitCode = 1;
}
