// Hears Stop in a worker that is busy. A message would wait its turn, and shared memory needs headers that a plain
// server does not send. So the page revokes the address of a Blob, and the user's loops ask now and then if it is there.
import { requireTimeLeft } from "../../host/scheduling.browser.js";

const pollMilliseconds = 100;
/** Reading the clock costs more than a short loop's turn. It is read at least once in this many turns. */
const mostTurns = 256;

let come = 0;
/** Undefined from when it is found revoked until the page sends the next. */
let flag: string | undefined;
let [turns, turnsLeft, clockReadAt, polledAt] = [1, 1, 0, 0];

export const countInterrupt = (): number => ++come;

/** The page sends a new address at the start, and with each Stop. */
export function watchFlag(next: string, isStop: boolean): void {
  if (isStop && flag) countInterrupt();
  flag = next;
}

function isRevoked(url: string): boolean {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", url, false);
    request.send();
    return false;
  } catch {
    return true;
  }
}

function look(): void {
  const now = performance.now();
  turnsLeft = turns = now - clockReadAt < 1 ? Math.min(mostTurns, 2 * turns) : 1;
  clockReadAt = now;
  if (flag && now - polledAt > pollMilliseconds) {
    polledAt = now;
    if (isRevoked(flag)) {
      flag = undefined;
      countInterrupt();
    }
  }
  requireTimeLeft(now);
}

/** As `Host` describes them. */
export const interrupts = {
  get come(): number {
    if (--turnsLeft <= 0) look();
    return come;
  },
  dealtWith: 0,
};
