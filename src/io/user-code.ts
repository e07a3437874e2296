// Users' code runs in compiled form. This finds, in an error's stack, the lines that they wrote.
import { traceSegment, TraceMap } from "@jridgewell/trace-mapping";
import { messageOf } from "./errors.js";
import { sha256 } from "./hash.js";

/** By the names that their scripts have in a stack. */
const sourceMaps = new Map<string, string>();

/** Gives the name under which to run the script that this source map describes. */
export function scriptNameFor(sourceMap: string): string {
  // An error from deep in tfjs has more than the usual ten frames above the user's.
  Error.stackTraceLimit = Math.max(Error.stackTraceLimit ?? 0, 50);
  const name = `compiled-${sha256(sourceMap).slice(0, 12)}`;
  sourceMaps.set(name, sourceMap);
  return name;
}

export interface UserFrame {
  /** None at the top level of a cell or a file. */
  functionName?: string;
  /** "cell [3], line 4", or "helper.ts, line 4". */
  place: string;
  code?: string;
}

/** The frames of an error's stack, innermost first, as V8 writes them. */
export function framesOf(error: unknown): string[] {
  const stack: unknown = (error as Error | null)?.stack;
  const lines = typeof stack === "string" ? stack.split("\n") : [];
  const frames = lines.filter((line) => /^\s+at /.test(line));
  if (frames.length > 0) return frames;
  // Firefox and Safari write "name@script:line:column".
  return lines.flatMap((line) => {
    const [, isAsync, name, place] = /^(async\*)?([\w$.]*)\S*@(\S+:\d+:\d+)$/.exec(line) ?? [];
    return place ? `    at ${isAsync ? "async " : ""}${name || "<anonymous>"} (${place})` : [];
  });
}

export function userFrame(frame: string): UserFrame | undefined {
  const [, name, script, line, column] = /at (?:async )?(?:(.+) \()?([\w-]+):(\d+):(\d+)/.exec(frame) ?? [];
  if (!sourceMaps.get(script)) return undefined;
  const map = new TraceMap(sourceMaps.get(script)!);
  const [, source, sourceLine] = traceSegment(map, Number(line) - 1, Number(column) - 1) ?? [];
  if (source === undefined || map.sources[source]!.includes("node_modules/")) return undefined;
  return {
    functionName: /<anonymous>$|\beval$/.test(name) ? undefined : name,
    place: `${decodeURIComponent(map.sources[source]!)}, line ${sourceLine! + 1}`,
    code: map.sourcesContent?.[source]?.split("\n")[sourceLine!]?.trim(),
  };
}

/** The user's innermost line that was running. A line that only awaited the work is not to blame. */
export function placeOf(error: unknown): string | undefined {
  return framesOf(error)
    .filter((frame) => !/^\s+at async /.test(frame))
    .map(userFrame)
    .find(Boolean)?.place;
}

/** An error's message, with the user's line if it came from their code. */
export function messageWithPlace(error: unknown): string {
  const place = placeOf(error);
  return place ? `${messageOf(error)} (${place})` : messageOf(error);
}
