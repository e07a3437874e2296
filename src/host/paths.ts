export { basename, dirname, extname, join, resolve, sep } from "node:path";
