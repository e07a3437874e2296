// Loaded before the kernel. Its output socket then takes seconds to bind in the background, as on a busy machine.
import { pbkdf2 } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import zeromq from "zeromq";

const { prototype } = zeromq.Publisher;
const { bind } = prototype;
Object.defineProperty(prototype, "bind", {
  async value(address) {
    await sleep(0);
    // With one thread in Node's pool, the bind waits behind this.
    pbkdf2("", "", 10_000_000, 64, "sha512", () => undefined);
    return bind.call(this, address);
  },
});
