// The kernel's answers to Jupyter's requests, however the messages travel.
import { z } from "zod";
import { Interrupted } from "../runtime/interrupt.js";
import type { CellRunner } from "./cells.js";
import { thrownFailure } from "./failures.js";
import { historyReply } from "./history.js";
import { complete, inspect } from "./repl/hints.js";
import { bundleOf } from "./values.js";

/** What Tab or Shift-Tab asks. The cursor's position counts code points. */
export interface Question {
  code: string;
  cursor_pos: number;
}

export const executeRequest = z.object({
  code: z.string(),
  silent: z.boolean().default(false),
  store_history: z.boolean().default(true),
  stop_on_error: z.boolean().default(true),
});

/** Sends an output of this type, in answer to one request. */
type Publish = (type: string, content: object) => void;

const strayNotes = {
  promise: "This came from a promise that nothing awaits. Is an `await` missing?",
  callback: "This came from a timer or a callback.",
};

export class Session {
  private executionCount = 0;
  private readonly executed = new Map<number, string>();
  /** Output belongs to the running cell, or else to the last that ran. */
  private output?: Publish;

  constructor(private readonly cells: CellRunner) {}

  /** Sends an output. Gives false before the first cell, when there is nowhere to show it. */
  publish(type: string, content: object): boolean {
    this.output?.(type, content);
    return this.output !== undefined;
  }

  /** An error that no cell catches fails the running cell, or else appears under the last one. */
  reportStray(error: unknown, from: keyof typeof strayNotes): void {
    if (error instanceof Interrupted) return;
    const failure = thrownFailure(error, strayNotes[from]);
    if (!this.cells.fail(failure) && !this.publish("error", failure)) console.error(error);
  }

  async execute(request: z.output<typeof executeRequest>, output: Publish): Promise<{ status: string }> {
    const { code, silent, store_history } = request;
    const execution_count = silent ? this.executionCount : ++this.executionCount;
    if (store_history && !silent) this.executed.set(execution_count, code);
    this.output = output;
    if (!silent) output("execute_input", { code, execution_count });
    const { value, failure } = await this.cells.run(code, `cell [${execution_count}]`);
    if (failure) output("error", failure);
    else if (value !== undefined && !silent)
      output("execute_result", { execution_count, data: await bundleOf(value), metadata: {} });
    const ending = failure
      ? { status: "error", ...failure }
      : { status: "ok", user_expressions: {}, payload: [] };
    return { ...ending, ...{ execution_count } };
  }

  inspect(question: Question): object {
    const text = inspect(this.cells.repl.project.open(question.code), cursorOf(question));
    return {
      status: "ok",
      found: text !== undefined,
      data: text ? { "text/plain": text } : {},
      metadata: {},
    };
  }

  complete(question: Question): object {
    const { start, end, matches } = complete(this.cells.repl.project.open(question.code), cursorOf(question));
    const [cursor_start, cursor_end] = [start, end].map((at) => [...question.code.slice(0, at)].length);
    return { status: "ok", matches, cursor_start, cursor_end, metadata: {} };
  }

  history(request: unknown): object {
    return historyReply(this.executed, request);
  }

  close(): void {
    this.output = undefined;
  }
}

function cursorOf({ code, cursor_pos }: Question): number {
  return [...code].slice(0, cursor_pos).join("").length;
}
