import { resolve as resolveFrom } from "pathe";
import { workingFolder } from "./process.browser.js";

export { basename, dirname, extname, join } from "pathe";

export const sep = "/";
export const resolve = (...paths: string[]): string => resolveFrom(workingFolder(), ...paths);
