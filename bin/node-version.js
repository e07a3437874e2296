// @ts-check
// An older Node would fail later, on whatever it first lacks, and with no word of the cause.

function requireNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 3)) return;
  console.error(`arl: The course needs Node 20.3 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

module.exports = { requireNode };
