// Rebuilds data/kernels.wasm from native/. It needs clang and lld, which those who run the course need not have.
import { execFileSync } from "node:child_process";
import { Buffer } from "node:buffer";
import { appendFileSync, chmodSync } from "node:fs";
import { nativeSourcesDigest } from "../dist/runtime/native-files.js";

const output = "data/kernels.wasm";
const flags = `--target=wasm32-unknown-emscripten -std=c++17 -O3 -msimd128 -mbulk-memory -mnontrapping-fptoint -mmutable-globals
  -fno-math-errno -fno-strict-aliasing -fno-exceptions -fvisibility=hidden -fPIC -nostdlib
  -Wl,--shared,--no-entry,--experimental-pic,--strip-all`;
execFileSync("clang++", [...flags.split(/\s+/), "native/wasm.cc", "-o", output], { stdio: "inherit" });

// A custom section names the sources, so that a test can tell when the file is out of date.
const section = Buffer.from(`\x07sources${nativeSourcesDigest()}`);
appendFileSync(output, Buffer.concat([Buffer.from([0, section.length]), section]));
chmodSync(output, 0o644);
