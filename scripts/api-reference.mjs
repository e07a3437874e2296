// Writes docs/api.md from the built declarations. With --check it writes nothing, and fails if the page is stale.
import console from "node:console";
import { readFileSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import process from "node:process";
import ts from "typescript";

const page = "docs/api.md";
const entry = resolve("dist/index.d.ts");
const program = ts.createProgram([entry], { strict: true, module: ts.ModuleKind.Node16, types: ["node"] });
const checker = program.getTypeChecker();
const target = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const exported = new Map(
  checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .map((symbol) => [symbol.name, target(symbol)]),
);

/** Undefined for what comes from another package. */
function sourceOf(symbol) {
  const file = relative("dist", symbol.declarations?.[0]?.getSourceFile().fileName ?? "..");
  return /^(\.\.|danfo)/.test(file) ? undefined : `src/${file.replace(".d.ts", ".ts").replaceAll("\\", "/")}`;
}

/** Types that public signatures name, though they are not exported themselves. */
const supporting = new Set();

function noteTypesIn(node) {
  const name = ts.isTypeReferenceNode(node)
    ? node.typeName
    : ts.isExpressionWithTypeArguments(node) && node.expression;
  const found = name && checker.getSymbolAtLocation(name);
  const symbol = found && target(found);
  const isPlainType = symbol && symbol.flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias);
  if (isPlainType && sourceOf(symbol) && exported.get(symbol.name) !== symbol) supporting.add(symbol);
  ts.forEachChild(node, noteTypesIn);
}

const inFull = (type, flags = ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope) =>
  checker.typeToString(type, undefined, flags | ts.TypeFormatFlags.NoTruncation);

/** A type that zod infers is written out, since its declaration names only the schema. */
function inferredFields(declaration) {
  const type = checker.getTypeAtLocation(declaration);
  if (type.isUnion()) return inFull(type, ts.TypeFormatFlags.InTypeAlias);
  const fields = type.getProperties().map((field) => {
    const comment = ts.displayPartsToString(field.getDocumentationComment(checker)).replace(/\s+/g, " ");
    const optional = field.flags & ts.SymbolFlags.Optional ? "?" : "";
    const shown = inFull(checker.getTypeOfSymbol(field)).replace(/ \| undefined$/, "");
    return `${comment && `  /** ${comment} */\n`}  ${field.name}${optional}: ${shown};\n`;
  });
  return `{\n${fields.join("")}}`;
}

function declarationText(declaration) {
  const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  noteTypesIn(statement);
  const text = statement
    .getFullText()
    .trim()
    .replace(/^(export )?(declare )?/gm, "")
    .replace(/^( *\/\*\*(?:(?!\*\/).)*\*\/\n)? *private [^\n]*\n/gms, "")
    .replace(/import\("[^"]*"\)\./g, "")
    .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2));
  return text.replace(/= z\.(input|output)<typeof \w+>;$/, () => `= ${inferredFields(declaration)};`);
}

/** The compiler lists a union in the order that it met the members, which a full and an incremental build do not share. */
function withSortedUnions(code) {
  const file = ts.createSourceFile("declaration.d.ts", code, ts.ScriptTarget.Latest, true);
  const isNothing = (member) => Number(member === "null" || member === "undefined");
  const rewrite = (node) => {
    if (ts.isUnionTypeNode(node))
      return node.types
        .map(rewrite)
        .sort((a, b) => isNothing(a) - isNothing(b) || a.localeCompare(b, "en"))
        .join(" | ");
    let text = "";
    let position = node === file ? 0 : node.getStart();
    ts.forEachChild(node, (child) => {
      text += code.slice(position, child.getStart()) + rewrite(child);
      position = child.end;
    });
    return text + code.slice(position, node.end);
  };
  return rewrite(file);
}

function section(name, symbol) {
  const source = sourceOf(symbol);
  if (!source)
    return `### ${name}\n\nFrom ${name === "tf" ? "TensorFlow.js" : "danfo.js"}, whose own reference describes it.\n`;
  const code = withSortedUnions(symbol.declarations.map(declarationText).join("\n"));
  return `### ${name}\n\n\`\`\`ts\n${code}\n\`\`\`\n\n[${source}](../${source})\n`;
}

const groups = readFileSync("src/index.ts", "utf8")
  .split(/^\/\/ ## /m)
  .slice(1)
  .map((group) => ({
    title: group.split("\n")[0],
    names: [...group.matchAll(/\{([^}]*)\}/g)]
      .flatMap(([, list]) => list.replaceAll("type ", "").match(/\w+/g))
      .sort((a, b) => a.localeCompare(b, "en")),
  }));
const parts = groups.flatMap(({ title, names }) => [
  `## ${title}\n`,
  ...names.map((name) => section(name, exported.get(name))),
]);
// Writing a type out can add others to the set, and a Set's iterator reaches those too.
const others = [];
for (const symbol of supporting) others.push(section(symbol.name, symbol));

const text = [
  "# API reference\n",
  'All of this is imported from `"agentic-rl-course"`. `npm run docs:api` writes this page from the source.\n',
  ...groups.map(
    ({ title, names }) =>
      `- [${title}](#${title.toLowerCase().replaceAll(" ", "-")}): ${names.map((name) => `\`${name}\``).join(", ")}`,
  ),
  "",
  ...parts,
  "## Other types\n\nThe signatures above name these, but they are not exported.\n",
  ...others.sort(),
].join("\n");

if (!process.argv.includes("--check")) writeFileSync(page, text);
else if (readFileSync(page, "utf8") !== text) {
  console.error(`${page} is stale. Run \`npm run docs:api\`, and check that no signature has lost anything.`);
  process.exitCode = 1;
}
