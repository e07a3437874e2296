// Which benchmark files exist, where they are kept, and which of them a given file is.

import { exists } from "../../host/files.js";
import { hasher } from "../../host/hashes.js";
import { join, resolve } from "../../host/paths.js";
import { homeFolder, settings } from "../../host/process.js";
import { readBytes } from "../../io/bytes.js";
import { InputError } from "../../io/errors.js";
import { hexOf } from "../../io/hash.js";
import { hubUrl } from "../../io/hugging-face.js";
import { type BenchmarkName, benchmarkTitles } from "./types.js";

export interface OfficialFile {
  benchmark: BenchmarkName;
  name: string;
  url: string;
  bytes: number;
  sha256: string;
}

const longMemEvalFolder = `${hubUrl()}/datasets/xiaowu0162/longmemeval-cleaned/resolve/98d7416c24c778c2fee6e6f3006e7a073259d48f`;

export const officialFiles = {
  locomo: {
    benchmark: "locomo",
    name: "locomo10.json",
    url: "https://raw.githubusercontent.com/snap-research/locomo/3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376/data/locomo10.json",
    bytes: 2_805_274,
    sha256: "79fa87e90f04081343b8c8debecb80a9a6842b76a7aa537dc9fdf651ea698ff4",
  },
  longmemeval: {
    benchmark: "longmemeval",
    name: "longmemeval_s_cleaned.json",
    url: `${longMemEvalFolder}/longmemeval_s_cleaned.json`,
    bytes: 277_383_467,
    sha256: "d6f21ea9d60a0d56f34a05b609c79c88a451d2ae03597821ea3d5a9678c3a442",
  },
  "longmemeval-oracle": {
    benchmark: "longmemeval",
    name: "longmemeval_oracle.json",
    url: `${longMemEvalFolder}/longmemeval_oracle.json`,
    bytes: 15_388_478,
    sha256: "821a2034d219ab45846873dd14c14f12cfe7776e73527a483f9dac095d38620c",
  },
  "longmemeval-m": {
    benchmark: "longmemeval",
    name: "longmemeval_m_cleaned.json",
    url: `${longMemEvalFolder}/longmemeval_m_cleaned.json`,
    bytes: 2_737_100_077,
    sha256: "9d79e5524794a2e6900a3aa9cb7d9152c5a3e8319c9a87c25494ba1eacee495f",
  },
} satisfies Record<string, OfficialFile>;

export const licenceNotices: Record<BenchmarkName, string> = {
  locomo:
    "LoCoMo is by Maharana et al. (ACL 2024), under CC BY-NC 4.0: credit the authors, and make no commercial " +
    "use of it. https://creativecommons.org/licenses/by-nc/4.0/",
  longmemeval:
    "LongMemEval is by Wu et al. (ICLR 2025), under the MIT licence. https://opensource.org/license/mit",
};

const standIn = {
  benchmark: "longmemeval",
  name: "longmemeval_s_standin.json",
  sha256: "4b48491490084bbc257faecbb34d055adc63c9ef33090f524a4901eb5d5df753",
  source: "stand-in",
  description:
    "a stand-in for longmemeval_s_cleaned.json, not the official file: the same 500 questions, " +
    "two of them with their evidence sessions only",
} as const;

export interface BenchmarkFile {
  path: string;
  /** Of the unpacked contents. */
  sha256: string;
  source: "official" | "stand-in" | "oracle" | "custom";
  /** What results from this file must say about it. It holds no path. */
  description: string;
}

type KnownFile = Omit<BenchmarkFile, "path"> & { benchmark: BenchmarkName };

const caveats: Partial<Record<string, string>> = {
  "longmemeval-m": ", whose histories are longer than the paper's _s file's",
  "longmemeval-oracle": ": evidence sessions only, so easier than the paper's _s file",
};

/** Which published file has this checksum, if any has. */
export function knownFile(sha256: string): KnownFile | undefined {
  const official = Object.entries(officialFiles).map(([key, file]): KnownFile => ({
    ...file,
    source: key === "longmemeval-oracle" ? "oracle" : "official",
    description: `the official ${file.name}${caveats[key] ?? ""}`,
  }));
  return [...official, standIn].find((file) => file.sha256 === sha256);
}

/** The folder of benchmark files: ARL_DATA_DIR, or else a cache that all of the user's clones share. */
export function dataDirectory(): string {
  const { ARL_DATA_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = settings;
  if (ARL_DATA_DIR) return resolve(ARL_DATA_DIR);
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homeFolder(), ".cache"), "agentic-rl-course", "data");
}

/** The first of these files that is in the folder, plain or compressed. */
export function findStored(folder: string, ...names: string[]): string | undefined {
  const paths = names.flatMap((name) => ["", ".gz", ".xz"].map((suffix) => join(folder, name + suffix)));
  return paths.find((path) => exists(path));
}

/** Whether the data folder holds a file for each benchmark. */
export function hasBenchmarkFiles(): boolean {
  const has = (...names: string[]): boolean => findStored(dataDirectory(), ...names) !== undefined;
  return has(officialFiles.locomo.name) && has(officialFiles.longmemeval.name, standIn.name);
}

/**
 * Finds a benchmark's file, in the data folder unless `override` names one, and says by its checksum which
 * file it is. It never downloads. LongMemEval's oracle file makes the task easier, so it is used only by name.
 */
export async function locateBenchmark(benchmark: BenchmarkName, override?: string): Promise<BenchmarkFile> {
  const path = override ?? findInDataDirectory(benchmark);
  const sha256 = await sha256OfContents(path);
  const known = knownFile(sha256);
  const title = benchmarkTitles[benchmark];
  if (!known) {
    const description = `a custom file in ${title}'s format, not an official one (sha256 ${sha256.slice(0, 12)})`;
    return { path, sha256, source: "custom", description };
  }
  if (known.benchmark !== benchmark)
    throw new InputError(
      `${path}: this is ${benchmarkTitles[known.benchmark]}, where ${title} was expected.`,
    );
  return { path, sha256, source: known.source, description: known.description };
}

export async function sha256OfContents(path: string): Promise<string> {
  const hash = hasher("sha256");
  for await (const chunk of readBytes(path)) hash.update(chunk);
  return hexOf(hash.digest());
}

function findInDataDirectory(benchmark: BenchmarkName): string {
  const folder = dataDirectory();
  const { name } = officialFiles[benchmark];
  const isLongMemEval = benchmark === "longmemeval";
  const path = findStored(folder, name, ...(isLongMemEval ? [standIn.name] : []));
  if (path) return path;
  const oracle = isLongMemEval && findStored(folder, officialFiles["longmemeval-oracle"].name);
  throw new InputError(
    `${folder}: there is no ${name} here. Download it with \`arl data fetch\`, set ARL_DATA_DIR to the folder ` +
      `that holds it, or name a file with --${benchmark} FILE. For conversations of your own, use \`arl capstone\`.` +
      (oracle
        ? ` The oracle file is an easier task, and is used only when named: --longmemeval ${oracle}`
        : ""),
  );
}
