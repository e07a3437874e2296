// What this release offers, in the form of surface.json.
import { readFileSync } from "node:fs";
import { createProgram } from "../../src/cli/main.js";
import * as library from "../../src/index.js";
import { formats } from "../../src/io/formats.js";

function commandsOf(command, parent = "") {
  const name = parent + command.name();
  const choices = ({ argChoices }) => (argChoices ? ` ${argChoices.join("|")}` : "");
  const takes = [
    ...command.registeredArguments.map(
      (each) => `${each.name()}${each.variadic ? "..." : ""}${each.required ? "" : "?"}`,
    ),
    ...command.options.map((each) => `${each.flags.replace(/ [<[].*/, " =")}${choices(each)}`).sort(),
  ];
  return [[name, takes], ...command.commands.flatMap((each) => commandsOf(each, `${name} `))];
}

export function surface() {
  const lists = readFileSync("src/index.ts", "utf8").matchAll(/^export (?:type )?\{([^}]*)\}/gm);
  const names = [...lists].flatMap(([, list]) => list.replaceAll("type ", "").match(/\w+/g));
  return {
    values: Object.keys(library).sort(),
    types: names.filter((name) => !(name in library)).sort(),
    recipes: Object.keys(library.recipes).sort(),
    commands: Object.fromEntries(commandsOf(createProgram())),
    formats,
  };
}
