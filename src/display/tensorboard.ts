// A run's history as a TensorBoard log: a TFRecord file of Event messages, with one scalar for each measure.
import { Buffer } from "buffer";
import CRC32C from "crc-32/crc32c.js";
import { join } from "../host/paths.js";
import { writeWhole } from "../io/write.js";
import { type History, measuresOf } from "./history.js";

/** TensorBoard reads every file with "tfevents" in its name. With one fixed name, a second writing replaces the first. */
const fileName = "events.out.tfevents.arl";

/** The field numbers in TensorBoard's event.proto and summary.proto. */
const event = { wallTime: 1, step: 2, fileVersion: 3, summary: 5 };
const summary = { value: 1 };
const value = { tag: 1, simpleValue: 2 };

/**
 * Writes the whole history, in place of any that was written to this folder before, and returns the file's path.
 * A history holds no clock, so every point has the time of writing.
 */
export async function writeTensorBoardLog(folder: string, history: History): Promise<string> {
  const updates = measuresOf(history, "writeTensorBoardLog");
  const { PbfWriter } = await import("pbf");
  const wallTime = Date.now() / 1000;
  const record = (write: (message: InstanceType<typeof PbfWriter>) => void): Buffer => {
    const message = new PbfWriter();
    message.writeDoubleField(event.wallTime, wallTime);
    write(message);
    return tfRecord(message.finish());
  };

  const header = record((message) => message.writeStringField(event.fileVersion, "brain.Event:2"));
  const events = updates.map(({ update, measures }) =>
    record((message) => {
      const writeScalar = ([tag, number]: [string, number]): void => {
        message.writeStringField(value.tag, tag);
        message.writeFloatField(value.simpleValue, number);
      };
      const writeSummary = (): void =>
        [...measures].forEach((scalar) => message.writeMessage(summary.value, writeScalar, scalar));
      message.writeVarintField(event.step, update);
      message.writeMessage(event.summary, writeSummary, null);
    }),
  );
  const path = join(folder, fileName);
  await writeWhole(path, Buffer.concat([header, ...events]));
  return path;
}

/** The length, its checksum, the data, and its checksum. */
function tfRecord(data: Uint8Array): Buffer {
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(data.length));
  return Buffer.concat([length, maskedChecksum(length), data, maskedChecksum(data)]);
}

/** CRC-32C, rotated right by 15 bits, plus a constant. */
function maskedChecksum(data: Uint8Array): Buffer {
  const crc = CRC32C.buf(data);
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return bytes;
}
