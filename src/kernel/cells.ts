// Runs cells one after another, and says how each ended.
import { nextTurn, sleep } from "../host/scheduling.js";
import { Interrupted, interruptible } from "../runtime/interrupt.js";
import { cellHost, countInterrupt, interrupts, runStoppably } from "./cell-host.js";
import { type Failure, thrownFailure } from "./failures.js";
import type { Host } from "./repl/host.js";
import { type Cell, Repl, type ReplOptions } from "./repl/repl.js";

/** How long interrupted work has to stop by itself, before the kernel stops waiting for it. */
const graceMilliseconds = 500;

/** As in tslab, a cell that opens with this is not run, but becomes a file that later cells can import. */
const moduleHeading = /^\s*\/\*\*[\s*]*@module\s+([\w-]+)/;

export interface Outcome {
  /** The value of the cell's last expression. */
  value?: unknown;
  failure?: Failure;
}

export class CellRunner {
  readonly repl: Repl;
  private readonly host: Host;
  private readonly unsaved = new Map<string, string>();
  /** Covers the library's work since the last interrupt, including any that earlier cells left running. */
  private stop = new AbortController();
  private running?: Outcome & { giveUp?(): void };

  constructor(options?: ReplOptions) {
    const stop = (): never => {
      this.noticeInterrupt();
      throw new Interrupted();
    };
    this.host = cellHost(stop, this.unsaved);
    this.repl = new Repl(this.host, options);
  }

  /** `name` is what the lines of this cell are reported by. */
  async run(source: string, name = "the cell"): Promise<Outcome> {
    const moduleName = moduleHeading.exec(source)?.[1];
    if (moduleName) this.unsaved.set(`${this.host.folder}/${moduleName}.ts`, source);
    this.noticeInterrupt();
    const running: NonNullable<CellRunner["running"]> = (this.running = {});
    let cell: Cell | undefined;
    try {
      cell = this.repl.compile(moduleName ? "" : source, name);
      const givenUp = new Promise<void>((resolve) => (running.giveUp = resolve));
      await Promise.race([interruptible(this.stop.signal, () => this.execute(cell!)), givenUp]);
      running.value = cell.value;
      cell.keep();
    } catch (error) {
      this.noticeInterrupt();
      this.fail(thrownFailure(error));
      if (running.failure?.ename === "Interrupted") cell?.keep();
      else cell?.discard();
    }
    // A rejection that nothing awaits is reported only after this turn of the event loop, and by a browser after the next.
    await nextTurn();
    await nextTurn();
    this.noticeInterrupt();
    this.running = undefined;
    return running;
  }

  /** Makes the running cell fail. Gives false if there is none, or if it has failed already. */
  fail(failure: Failure): boolean {
    if (!this.running || this.running.failure) return false;
    this.running.failure = failure;
    return true;
  }

  /** Deals with the interrupts that have come since the last call, if any have. */
  noticeInterrupt(): void {
    if (interrupts.dealtWith === interrupts.come) return;
    interrupts.dealtWith = interrupts.come;
    this.stop.abort();
    this.stop = new AbortController();
    // The cell fails even if it catches the interrupt, so that "Run all" goes no further.
    this.fail(thrownFailure(new Interrupted()));
    const { running } = this;
    const giveUp = (): void => {
      if (!running || running !== this.running) return;
      // This stops what the cell has started since, as it may if it caught the interrupt.
      interrupts.dealtWith = countInterrupt();
      running.giveUp?.();
    };
    void sleep(graceMilliseconds).then(giveUp);
  }

  private async execute(cell: Cell): Promise<void> {
    const since = interrupts.dealtWith;
    const start = await cell.load();
    if (interrupts.come !== since) this.host.stop();
    await runStoppably(start, this.host);
  }
}
