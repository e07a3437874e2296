// Looking at values: what they are, whether they are the same, and how they print.
export { isUtf8 } from "node:buffer";
export { format, inspect, isDeepStrictEqual, types } from "node:util";
