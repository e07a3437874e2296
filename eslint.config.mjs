import js from "@eslint/js";
import typescript from "typescript-eslint";

/** The folders of src/, highest first. A folder may import from its own row and the rows below. */
const layers = [
  ["cli"],
  ["course"],
  ["setup", "kernel"],
  ["tasks"],
  ["memory-qa"],
  ["ablation"],
  ["toys"],
  ["agents"],
  ["display"],
  ["methods"],
  ["train"],
  ["audit"],
  ["envs", "policies", "lm"],
  ["rl", "stats"],
  ["runtime"],
  ["io"],
  ["host"],
];

const importsPointDown = layers.slice(1).map((folders, row) => {
  const above = `^([.][.]/)+(${layers
    .slice(0, row + 1)
    .flat()
    .join("|")})/`;
  const message = "Imports point down the layers in docs/architecture.md, never up.";
  const dynamicImport = `ImportExpression[source.value=/${above.replaceAll("/", "\\x2F")}/]`;
  return {
    files: folders.map((folder) => `src/${folder}/**/*.ts`),
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex: above, message }] }],
      "no-restricted-syntax": ["error", { selector: dynamicImport, message }],
    },
  };
});

export default typescript.config(
  { ignores: ["dist/", ".arl/", "workspace/", "runs/", "site/"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ["src/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        { object: "Math", property: "random", message: "Draw from a seeded Random." },
      ],
    },
  },
  {
    files: ["bin/*.js"],
    languageOptions: { sourceType: "commonjs" },
    // TypeScript checks the names in these files.
    rules: { "@typescript-eslint/no-require-imports": "off", "no-undef": "off" },
  },
  {
    files: ["syllabus/site/static/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: Object.fromEntries(
        "addEventListener document location URL URLSearchParams CSS Highlight NodeFilter StaticRange Plotly"
          .split(" ")
          .map((name) => [name, "readonly"]),
      ),
    },
  },
  {
    files: ["syllabus/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // A cell shows the value of its last expression.
      "@typescript-eslint/no-unused-expressions": "off",
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        { object: "Math", property: "random", message: "Draw from a seeded Random." },
      ],
    },
  },
  importsPointDown,
  {
    files: ["src/kernel/repl/*.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: "^(node:|[.][.]/)", message: "This folder must also run in a browser." }] },
      ],
      "no-restricted-globals": ["error", "process", "Buffer", "require", "__dirname", "__filename"],
    },
  },
);
