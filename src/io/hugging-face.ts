// The user's settings for Hugging Face, read as its Python package reads them.
import { exists, readFile } from "../host/files.js";
import { join } from "../host/paths.js";
import { homeFolder, settings } from "../host/process.js";

/** A path from the environment. A .env file or a job's script leaves `~` and `$HOME` as they were typed. */
function pathIn(name: string): string | undefined {
  const path = settings[name]
    ?.replace(/^~(?=$|[/\\])/, () => homeFolder())
    .replace(
      /\$(\w+)|\$\{(\w+)\}/g,
      (whole, bare?: string, braced?: string) => settings[(bare ?? braced)!] ?? whole,
    );
  return path || undefined;
}

function home(): string {
  return pathIn("HF_HOME") ?? join(pathIn("XDG_CACHE_HOME") ?? join(homeFolder(), ".cache"), "huggingface");
}

export function hubCache(): string {
  return pathIn("HF_HUB_CACHE") ?? pathIn("HUGGINGFACE_HUB_CACHE") ?? join(home(), "hub");
}

export function hubUrl(): string {
  return settings.HF_ENDPOINT?.replace(/\/+$/, "") || "https://huggingface.co";
}

export function isOffline(): boolean {
  return /^(1|true|yes|on)$/i.test(settings.HF_HUB_OFFLINE ?? settings.TRANSFORMERS_OFFLINE ?? "");
}

/** The user's token, and where it came from. */
export function hubToken(): { value: string; source: string } | undefined {
  const given = settings.HF_TOKEN?.trim();
  if (given) return { value: given, source: "HF_TOKEN" };
  const file = pathIn("HF_TOKEN_PATH") ?? join(home(), "token");
  const value = exists(file) ? readFile(file).toString().trim() : "";
  return value ? { value, source: file } : undefined;
}
