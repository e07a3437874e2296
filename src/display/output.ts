import { uniqueName } from "../io/hash.js";

/** One output in several media types, such as `text/html` and `text/plain`. The viewer picks its richest. */
export type Bundle = Record<string, unknown> & { "text/plain": string };

/** An output with an `id` can be replaced later, by sending the same `id` with `update`. */
export interface DisplayOptions {
  id?: string;
  update?: boolean;
}

type KernelDisplay = (bundle: Record<string, unknown>, options?: DisplayOptions) => void;

/** Global, since a kernel and its cells may each have a copy of this module. */
const displayKey = Symbol.for("agentic-rl-course.display");

function kernelDisplay(): KernelDisplay | undefined {
  return (globalThis as Record<symbol, KernelDisplay | undefined>)[displayKey];
}

/** For a kernel: hands it each output, as the content of Jupyter's `display_data`. */
export function receiveDisplays(publish: (content: object, update: boolean) => void): void {
  const send: KernelDisplay = (data, { id, update = false } = {}) =>
    publish({ data, metadata: {}, transient: id === undefined ? {} : { display_id: id } }, update);
  Reflect.set(globalThis, displayKey, send);
}

export function inNotebook(): boolean {
  return kernelDisplay() !== undefined;
}

/** Shows an output under the running cell. Outside a notebook, prints its plain text. */
export function display(bundle: Bundle, options?: DisplayOptions): void {
  const send = kernelDisplay();
  if (send) send(bundle, options);
  else console.log(bundle["text/plain"]);
}

/** One place under the running cell. Each call of the result replaces what the call before it showed. */
export function updatingDisplay(): (bundle: Bundle) => void {
  const id = uniqueName();
  let update = false;
  return (bundle) => {
    display(bundle, { id, update });
    update = true;
  };
}

/** Without control characters, with which a user's text, such as a file's name, could steer the terminal. */
export function oneLine(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}
