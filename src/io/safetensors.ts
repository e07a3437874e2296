// The safetensors format: 8 bytes that give the header's length, a JSON header, and then the tensors' bytes.
import { Buffer } from "buffer";
import { z } from "zod";
import { factsOf, readInto } from "../host/files.js";
import { InputError, onFile } from "./errors.js";
import { parseJson } from "./json-file.js";
import { validate } from "./validate.js";
import { writeWhole } from "./write.js";

export interface StoredTensor {
  shape: number[];
  values: Float32Array;
}

/** A tensor's bytes as the file holds them, padded to a multiple of four. */
export interface PublishedTensor {
  shape: number[];
  format: "float32" | "float16" | "bfloat16";
  buffer: ArrayBuffer;
}

/** The format's own limit. */
const maxHeaderBytes = 100_000_000;
/** One read cannot pass 2 GB, and a 7B model's embedding does. */
const bytesPerRead = 2 ** 28;
const formats = new Map<string, PublishedTensor["format"]>([
  ["F32", "float32"],
  ["F16", "float16"],
  ["BF16", "bfloat16"],
]);

const count = z.int().min(0);
const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
});
const headerSchema = z
  .object({ __metadata__: z.record(z.string(), z.string()).nullish() })
  .catchall(entrySchema);

/** Reads the header at once, and each tensor when it is asked for. */
export class SafetensorsFile {
  readonly metadata: Readonly<Record<string, string>>;
  private readonly entries: Map<string, z.output<typeof entrySchema>>;
  private readonly dataStart: number;

  constructor(readonly path: string) {
    const size = factsOf(path)?.size ?? 0;
    // Reading says what is wrong with a path that leads to no file.
    onFile(path, () => readInto(path, new Uint8Array(1), 0));
    const headerBytes = size < 8 ? Infinity : Number(this.bytes(0, 8).readBigUInt64LE());
    if (headerBytes > Math.min(maxHeaderBytes, size - 8)) throw this.fault("it has no safetensors header");
    const header = parseJson(this.bytes(8, headerBytes).toString(), `${path}: the header is damaged`);
    const { __metadata__, ...entries } = validate(headerSchema, header, path);
    this.metadata = __metadata__ ?? {};
    this.entries = new Map(Object.entries(entries));
    this.dataStart = 8 + headerBytes;
    for (const [name, { data_offsets }] of this.entries) {
      if (this.dataStart + data_offsets[1] > size) throw this.fault(`it ends before ${name} does`);
    }
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  /** A tensor, widened to float32. With `expected`, one of another shape is refused. */
  read(name: string, expected?: readonly number[]): StoredTensor {
    const published = this.readAsPublished(name, expected);
    return { shape: published.shape, values: widened(published) };
  }

  readAsPublished(name: string, expected?: readonly number[]): PublishedTensor {
    const entry = this.entries.get(name);
    if (!entry) throw new InputError(`${this.path}: there is no tensor ${name}.`);
    const { dtype, shape, data_offsets } = entry;
    const [start, end] = data_offsets;
    const format = formats.get(dtype);
    if (!format)
      throw new InputError(`${this.path}: ${name} is ${dtype}. Only F32, F16 and BF16 can be read.`);
    if (expected && expected.join() !== shape.join())
      throw new InputError(
        `${this.path}: ${name} has the shape [${shape.join()}], not [${expected.join()}].`,
      );
    if (end - start !== shape.reduce((a, b) => a * b, format === "float32" ? 4 : 2))
      throw this.fault(`the bytes of ${name} do not fit its shape`);
    return { shape, format, buffer: this.bytes(this.dataStart + start, end - start).buffer };
  }

  private bytes(position: number, length: number): Buffer<ArrayBuffer> {
    const bytes = Buffer.from(new ArrayBuffer(4 * Math.ceil(length / 4)), 0, length);
    for (let done = 0; done < length;) {
      const piece = bytes.subarray(done, done + bytesPerRead);
      const read = onFile(this.path, () => readInto(this.path, piece, position + done));
      if (read === 0) throw this.fault("it ends too soon");
      done += read;
    }
    return bytes;
  }

  private fault(cause: string): InputError {
    return new InputError(`${this.path}: the file is damaged or cut short: ${cause}.`);
  }
}

export function widened({ shape, format, buffer }: PublishedTensor): Float32Array {
  if (format === "float32") return new Float32Array(buffer);
  const size = shape.reduce((a, b) => a * b, 1);
  return (format === "float16" ? fromFloat16 : fromBfloat16)(new Uint16Array(buffer, 0, size));
}

/** A bfloat16 is the upper half of a float32. */
function fromBfloat16(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  for (let index = 0; index < halves.length; index++) words[index] = halves[index] << 16;
  return new Float32Array(words.buffer);
}

let float16Values: Float32Array | undefined;

/** A float16 has a sign, five bits of exponent and ten of fraction. All 65,536 values are worked out once. */
function fromFloat16(halves: Uint16Array): Float32Array {
  const table = (float16Values ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
    if (exponent === 31) return fraction === 0 ? sign * Infinity : NaN;
    return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
  }));
  const values = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) values[index] = table[halves[index]];
  return values;
}

/** Writes float32 tensors, whole or not at all. */
export async function writeSafetensors(
  path: string,
  tensors: Readonly<Record<string, StoredTensor>>,
  metadata: Readonly<Record<string, string>> = {},
): Promise<void> {
  const header: Record<string, unknown> = { __metadata__: { format: "pt", ...metadata } };
  let end = 0;
  const data = Object.entries(tensors).map(([name, { shape, values }]) => {
    header[name] = { dtype: "F32", shape, data_offsets: [end, (end += values.byteLength)] };
    return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  });
  const json = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc((8 - (json.length % 8)) % 8, " ");
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length + padding.length));
  await writeWhole(path, Buffer.concat([length, json, padding, ...data]));
}
