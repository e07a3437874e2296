// Downloads and the judge behind a proxy. The proxy and the servers are all on loopback.
import { execFile, execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { packageRoot } from "../../src/host/package.js";
import { modelFiles } from "../../src/lm/files/hub.js";
import { download } from "../../src/memory-qa/benchmarks/download.js";
import { answerJudge } from "../../src/memory-qa/judge.js";
import { scratchFolder } from "../fixtures/files.js";
import { judgeServer } from "../fixtures/judge-server.js";

vi.mock("../../src/display/progress.js", () => ({ progressBar: () => ({ advance() {}, finish() {} }) }));

beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/_proxy$|^HF_|^HUGGINGFACE_/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

const contents = JSON.stringify([...Array(2000).keys()]);
const sha256 = createHash("sha256").update(contents).digest("hex");
const fileAt = (origin) => ({
  name: "data.json",
  url: `${origin}/data.json`,
  bytes: contents.length,
  sha256,
});
const fetchFile = (origin, options = {}) =>
  download(fileAt(origin), scratchFolder(), { tries: 2, pauseMs: 1, ...options });
const send = (_request, response) => response.end(contents);

/** Gives the server's host and port. */
async function listening(server) {
  const sockets = [];
  await once(server.on("connection", (socket) => sockets.push(socket)).listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}

function openTunnel(request, socket) {
  const port = Number(request.url.split(":")[1]);
  const far = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
  pipeline(socket, far, socket, () => {});
}

/** Forwards plain requests to loopback and tunnels the others, as Squid does, and notes each. */
async function proxy(tunnel = openTunnel) {
  const seen = [];
  const note = ({ method, url, headers }) =>
    seen.push([method, url, headers["proxy-authorization"]].join(" ").trim());
  const server = createServer((request, response) => {
    note(request);
    const { method, url, headers } = request;
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    request.pipe(
      forward(url, { hostname: "127.0.0.1", method, headers }, relay).on("error", () =>
        response.writeHead(502).end(),
      ),
    );
  }).on("connect", (request, socket) => {
    note(request);
    tunnel(
      request,
      socket.on("error", () => {}),
    );
  });
  return { host: await listening(server), seen };
}

test("a benchmark goes through HTTP_PROXY, and each step of a redirect obeys NO_PROXY", async () => {
  const { host, seen } = await proxy();
  const near = await listening(createServer(send));
  const redirect = (_request, response) => response.writeHead(302, { location: `http://${near}/` }).end();
  const far = await listening(createServer(redirect));
  vi.stubEnv("HTTP_PROXY", `http://${host}`).stubEnv("NO_PROXY", `example.org, ${near}`);
  expect(readFileSync((await fetchFile(`http://${far}`)).path, "utf8")).toBe(contents);
  expect(seen).toEqual([`GET http://${far}/data.json`]);
});

test("a model's listing and its files go through the proxy", async () => {
  const { host, seen } = await proxy();
  const commit = "c".repeat(40);
  const listing = [{ type: "file", path: "config.json", size: contents.length, lfs: { oid: sha256 } }];
  const hub = await listening(
    createServer(({ url }, response) => {
      if (url.includes("/resolve/")) response.end(contents);
      else response.end(JSON.stringify(url.includes("/tree/") ? listing : { id: "a/b", sha: commit }));
    }),
  );
  vi.stubEnv("http_proxy", `http://${host}`);
  vi.stubEnv("HF_HOME", scratchFolder()).stubEnv("HF_ENDPOINT", `http://${hub}`);
  expect(readFileSync(await (await modelFiles("a/b")).find("config.json"), "utf8")).toBe(contents);
  expect(seen.map((line) => /revision|tree|resolve/.exec(line)[0])).toEqual(["revision", "tree", "resolve"]);
});

test("the judge goes through the proxy, unless it is on this machine", async () => {
  const { host, seen } = await proxy();
  const { url } = await judgeServer(() => "4");
  const mark = async (url) => {
    const judge = answerJudge({ model: "m", url, cacheFolder: scratchFolder() });
    expect(await judge.mark([{ question: "Q?", answer: "A", prediction: "A" }])).toEqual([4]);
    return seen.splice(0);
  };
  vi.stubEnv("HTTP_PROXY", `http://${host}`);
  const named = url.replace("127.0.0.1", "judge.test");
  expect(await mark(named)).toEqual([`POST ${named}/chat/completions`]);
  expect(await mark(url)).toEqual([]);
});

test("https is tunnelled through HTTPS_PROXY, with the proxy's password", async () => {
  const folder = scratchFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const site = await listening(
    createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, send),
  );
  const { host, seen } = await proxy();
  // Node reads its certificates as it starts, so this needs a process of its own.
  const program = `require("./dist/memory-qa/benchmarks/download.js").download(...JSON.parse(process.argv[1]))`;
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: `http://me:p%40ss@${host}` };
  const args = ["--eval", program, JSON.stringify([fileAt(`https://${site}`), folder])];
  await promisify(execFile)(process.execPath, args, { cwd: packageRoot, env });
  expect(readFileSync(join(folder, "data.json"), "utf8")).toBe(contents);
  expect(seen).toEqual([`CONNECT ${site} Basic ${btoa("me:p@ss")}`]);
});

test.each([
  ["refuses", (_request, socket) => socket.end("HTTP/1.1 407 Who are you\r\n\r\n"), "407"],
  ["never answers", () => {}, "nothing came for 0.1 s"],
  ["hangs up", (_request, socket) => socket.end(), "closed"],
])(
  "a proxy that %s is tried twice, and named without its password",
  async (_, tunnel, cause) => {
    const { host, seen } = await proxy(tunnel);
    const site = await listening(createServer(send));
    vi.stubEnv("HTTPS_PROXY", `http://me:secret@${host}`);
    const { message } = await fetchFile(`https://${site}`, { stallMs: 100 }).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).toContain(`through the proxy http://${host}`);
    expect(message).not.toContain("secret");
    expect(seen).toHaveLength(2);
  },
  15_000,
);
