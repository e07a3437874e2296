import { readPieces } from "../host/files.js";
import { fileError, InputError } from "./errors.js";
import { type Chunks, gunzip, unxz } from "./unpack.js";

/** Formats are told by their first bytes, because names lie. */
const packedFormats: { name: string; magic: string; unpack?: (packed: Chunks, path: string) => Chunks }[] = [
  { name: "gzip", magic: "1f8b", unpack: gunzip },
  { name: "xz", magic: "fd377a585a00", unpack: unxz },
  { name: "a zip archive or an Excel workbook", magic: "504b0304" },
  { name: "an old Excel workbook", magic: "d0cf11e0" },
  { name: "compressed with zstd", magic: "28b52ffd" },
  { name: "compressed with bzip2", magic: "425a6839" },
  { name: "a Parquet table", magic: "5041523115" },
];

/** A file's bytes, a piece at a time, unpacked if it is compressed with gzip or xz. */
export async function* readBytes(path: string): Chunks {
  const stored = readStored(path);
  try {
    const first = await stored.next();
    if (first.done) return;
    const whole = (async function* (): Chunks {
      yield first.value;
      yield* stored;
    })();
    const format = packedFormats.find(({ magic }) => first.value.toString("hex", 0, 8).startsWith(magic));
    if (!format) yield* whole;
    else if (format.unpack) yield* format.unpack(whole, path);
    else throw new InputError(`${path}: this is ${format.name}. Unpack it, or save it as a text file.`);
  } finally {
    await stored.return(undefined);
  }
}

async function* readStored(path: string): Chunks {
  try {
    yield* readPieces(path);
  } catch (error) {
    throw fileError(path, error);
  }
}
