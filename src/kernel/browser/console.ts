// Sends what a cell prints to the notebook, and not to the browser's own console.
import { format, inspect } from "../../host/values.browser.js";

type Stream = "stdout" | "stderr";

/** Jupyter's server has such a limit. A page that was drowned in text could not answer Stop. */
const mostPerSecond = 1000;

export function limitedStreams(send: (name: Stream, text: string) => void): typeof send {
  let [count, since] = [0, 0];
  return (name, text) => {
    if (performance.now() - since > 1000) [count, since] = [0, performance.now()];
    if (++count <= mostPerSecond) send(name, text);
    else if (count === mostPerSecond + 1)
      send("stderr", `Lines are left out here, since over ${mostPerSecond} were printed in a second.\n`);
  };
}

export function redirectConsole(write: (name: Stream, text: string) => void): void {
  const to =
    (name: Stream) =>
    (...values: unknown[]): void =>
      write(name, `${format(...values)}\n`);
  const [log, warn] = [to("stdout"), to("stderr")];
  const started = new Map<string, number>();
  Object.assign(console, {
    ...{ log, info: log, debug: log, table: log, warn, error: warn },
    dir: (value: unknown, options?: object) => log(inspect(value, options)),
    assert: (holds: unknown, ...values: unknown[]) => holds || warn("Assertion failed", ...values),
    time: (label = "default") => void started.set(label, performance.now()),
    timeEnd: (label = "default") =>
      log(`${label}: ${(performance.now() - started.get(label)!).toFixed(3)}ms`),
  });
}
