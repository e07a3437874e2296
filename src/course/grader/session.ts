// One confined process, in an empty folder of its own, and the limits on it.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, copyFileSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Duplex } from "node:stream";
import { packageRoot } from "../../host/package.js";
import { InputError } from "../../io/errors.js";
import { stateFolder } from "../../runtime/state.js";
import { oneThread } from "../../runtime/threads.js";
import { outgrows } from "./memory-watch.js";
import { channel, type Reply, replySchema, type Request } from "./protocol.js";
import type { Sandbox } from "./sandbox.js";

export interface Limits {
  /** For one cell or one check. */
  seconds: number;
  megabytes: number;
}

export const defaultLimits: Limits = { seconds: 30, megabytes: 2048 };

export function withOverrides(limits: Limits, overrides: Partial<Limits>): Limits {
  return { seconds: overrides.seconds ?? limits.seconds, megabytes: overrides.megabytes ?? limits.megabytes };
}

export interface Confinement {
  sandbox: Sandbox;
  limits: Limits;
  /** Files to put beside the notebook. */
  files: readonly string[];
}

const startSeconds = 300;
const longestReply = 16_000_000;
/** In blocks of 512 bytes: 100 MB. */
const largestFile = 204_800;

/** The process is gone. The message says why, to the student. */
export class Stopped extends Error {}

export class Session {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "arl-grading-")));
  private readonly child: ChildProcess;
  private readonly socket: Duplex;
  private readonly ended: Promise<unknown>;
  private complaint = "";

  private constructor(private readonly confinement: Confinement) {
    const { sandbox, limits, files } = confinement;
    for (const file of files) copyFileSync(file, join(this.folder, basename(file)));
    if (sandbox.uid !== undefined) chownSync(this.folder, sandbox.uid, sandbox.uid);
    // `ulimit -v` would break WebAssembly, and Node's own flag does not limit buffers. The limit on processor
    // time ends an endless loop whose grader has been killed.
    const isLinux = process.platform === "linux";
    const memory = isLinux ? `ulimit -d ${1024 * limits.megabytes}; ` : "";
    const limit = `ulimit -c 0; ${memory}ulimit -f ${largestFile}; ulimit -t ${20 * limits.seconds + startSeconds}`;
    const [program, ...args] = [
      ...sandbox.prefix(this.folder),
      ...(process.platform === "win32" ? [] : ["/bin/sh", "-c", `${limit}; exec "$@"`, "sh"]),
      ...[process.execPath, join(packageRoot, "dist", "course", "grader", "runner.js")],
    ];
    this.child = spawn(program, args, {
      cwd: this.folder,
      // None of the teacher's environment, which may hold keys.
      env: {
        ...{ HOME: this.folder, TMPDIR: this.folder, PATH: "/usr/bin:/bin", CUDA_VISIBLE_DEVICES: "-1" },
        ...{ ARL_HOME: stateFolder(), ARL_BACKEND: process.env.ARL_BACKEND, ARL_CHECKS: "strict" },
        ...oneThread,
      },
      uid: sandbox.uid,
      gid: sandbox.uid,
      detached: true,
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    this.socket = (this.child.stdio[channel] as Duplex).setEncoding("utf8").on("error", () => undefined);
    this.child.stderr!.on("data", (chunk: Buffer) => {
      this.complaint = (this.complaint + chunk.toString()).slice(-2000);
    });
    this.ended = new Promise((resolve) => this.child.on("exit", resolve).on("error", resolve));
    if (!isLinux && this.child.pid !== undefined)
      void outgrows(this.child.pid, limits.megabytes).then((isOver) => isOver && this.child.kill("SIGKILL"));
  }

  /** A process that cannot start is the machine's fault, and must not cost a student marks. */
  static async start(confinement: Confinement): Promise<Session> {
    const session = new Session(confinement);
    try {
      await session.replyTo("ready", startSeconds);
      return session;
    } catch {
      await session.close();
      throw new InputError(
        `The process that runs answers did not start with ${confinement.limits.megabytes} MB of memory. It said:\n${session.complaint.trim()}`,
      );
    }
  }

  ask(request: Request): Promise<Reply> {
    // Only a line that begins with this token is a reply, so printing one is not enough.
    const token = randomUUID();
    this.socket.write(`${JSON.stringify([token, request])}\n`);
    return this.replyTo(token, this.confinement.limits.seconds);
  }

  async close(): Promise<void> {
    try {
      // The whole group, with whatever the code has started.
      process.kill(-this.child.pid!, "SIGKILL");
    } catch {
      this.child.kill("SIGKILL");
    }
    await this.ended;
    for (const stream of this.child.stdio) stream?.destroy();
    await rm(this.folder, { recursive: true, force: true }).catch(() => undefined);
  }

  private replyTo(token: string, seconds: number): Promise<Reply> {
    let timer: NodeJS.Timeout;
    return new Promise<Reply>((resolve, reject) => {
      const stop = (cause: string): void => reject(new Stopped(cause));
      const { megabytes } = this.confinement.limits;
      timer = setTimeout(() => stop(`It did not finish within ${seconds} seconds.`), 1000 * seconds);
      void this.ended.then(() => stop(`It ended the process, or used more than ${megabytes} MB of memory.`));
      let received = "";
      this.socket.on("data", (text: string) => {
        received += text;
        if (received.length > longestReply) return stop("Its results were too large to check.");
        if (!text.includes("\n")) return;
        try {
          if (!received.startsWith(`${token} `)) throw new Error("no token");
          resolve(replySchema.parse(JSON.parse(received.slice(token.length))));
        } catch {
          stop("It interfered with the grader.");
        }
      });
    }).finally(() => {
      clearTimeout(timer);
      this.socket.removeAllListeners("data");
    });
  }
}
