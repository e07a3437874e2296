// What went wrong in a cell, in the form of Jupyter's `error` output.
import { packageRoot } from "../host/package.js";
import { sep } from "../host/paths.js";
import { inspect, types } from "../host/values.js";
import { framesOf, type UserFrame, userFrame } from "../io/user-code.js";
import { CompileError } from "./repl/compile-error.js";

export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

/** Enough to see the way to an error, and not the whole of a runaway recursion. */
const mostFrames = 12;

export function thrownFailure(thrown: unknown, note?: string): Failure {
  if (thrown instanceof CompileError) {
    const traceback = ["CompileError: the cell did not run.", ...thrown.report];
    return { ename: thrown.name, evalue: thrown.message, traceback };
  }
  const isError = types.isNativeError(thrown) || thrown instanceof Error;
  const ename = isError ? String(thrown.name) : "Error";
  const evalue = isError ? asWritten(String(thrown.message)) : inspect(thrown);
  const frames = isError && ename !== "Interrupted" ? traceOf(thrown).slice(0, mostFrames) : [];
  return { ename, evalue, traceback: [`${ename}: ${evalue}`, ...frames, ...(note ? [note] : [])] };
}

/** V8 quotes the compiled code, in which a shared variable has another name. */
function asWritten(message: string): string {
  return message.replace(/\(0 , \$\$([\w$]+)\.value\)|\$\$([\w$]+)\.value/g, "$1$2");
}

/** The user's own frames, each with the function of a package that it called. Without any, the packages' frames. */
function traceOf(error: Error): string[] {
  const frames = framesOf(error).filter(
    (line) => !/[ (]node:|evalmachine|dist[\\/](kernel|host)[\\/]|runtime[\\/]interrupt/.test(line),
  );
  const own = frames.map(userFrame);
  return frames.flatMap((frame, at) => {
    if (own[at]) return describe(own[at]);
    return own[at + 1] || !own.some(Boolean)
      ? frame.replace(packageRoot + sep, "").replace(/https?:\S*\//, "")
      : [];
  });
}

function describe({ functionName, place, code }: UserFrame): string {
  return `    at ${functionName ? `${functionName} (${place})` : place}\n        ${code}`;
}
