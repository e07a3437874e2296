// Joins a user's TypeScript and all that it imports into one CommonJS script.
import { basename, dirname } from "node:path";

/** A file, or text that is read as if it were a file in `folder`. */
export type Entry = { path: string } | { contents: string; folder: string };

/** The library and tfjs are left out, so that the script uses those of whoever runs it. */
export async function bundle(entry: Entry): Promise<string> {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    ...("path" in entry
      ? { entryPoints: [`./${basename(entry.path)}`], absWorkingDir: dirname(entry.path) }
      : { stdin: { contents: entry.contents, loader: "ts", resolveDir: entry.folder } }),
    external: ["agentic-rl-course", "@tensorflow/tfjs"],
    ...({ sourcemap: "inline", sourcesContent: false } as const),
    ...({ bundle: true, write: false, platform: "node", format: "cjs", logLevel: "silent" } as const),
  });
  return outputFiles[0].text;
}
