// What the readings of chapters 23 and 24 say, entry by entry, with the evidence for each.
import { z } from "zod";
import { packageRoot } from "../host/package.js";
import { join } from "../host/paths.js";
import { readJson } from "../io/json-file.js";

/** One answer to one question about a report or a benchmark. */
export interface SourceEntry {
  subject: string;
  field: string;
  /** Empty when it was not checked. */
  text: string;
  /** "unknown" means that the place named was read and does not say. "not checked" says nothing of the source. */
  status: "disclosed" | "inferred" | "unknown" | "not checked";
  restsOn: string;
}

const stageFields = ["stages", "algorithm", "kl", "rewards", "prompts", "group", "domains"];
const cardFields = ["observation", "actions", "reset", "limit", "validator", "size", "gaps"];

/** The post-training recipes of chapter 23, or those in a file of the same form. One row an entry. */
export function stageTables(path = join(packageRoot, "syllabus", "stage-tables.json")): SourceEntry[] {
  return readEntries(path, stageFields);
}

/** The benchmarks of chapter 24, or those in a file of the same form. One row an entry. */
export function environmentCards(
  path = join(packageRoot, "syllabus", "environment-cards.json"),
): SourceEntry[] {
  return readEntries(path, cardFields);
}

const basisNames = { report: "Report", makers: "Makers", bibliography: "Bibliography" };

/** An entry either names its evidence, or says nothing at all. */
const entrySchema = z.discriminatedUnion("status", [
  z.strictObject({
    status: z.enum(["disclosed", "inferred", "unknown"]),
    text: z.string().min(1),
    /** The report itself, its makers' own repository or pages, or the bibliography that the course follows. */
    basis: z.enum(["report", "makers", "bibliography"]),
    /** The sections, or the page. */
    where: z.string().min(1),
  }),
  z.strictObject({ status: z.literal("not checked") }),
]);

function readEntries(path: string, fields: readonly string[]): SourceEntry[] {
  const entries = z.strictObject(Object.fromEntries(fields.map((field) => [field, entrySchema])));
  const { subjects } = readJson(
    z.strictObject({ version: z.literal(1), subjects: z.record(z.string().min(1), entries) }),
    path,
  );
  return Object.entries(subjects).flatMap(([subject, answers]) =>
    fields.map((field): SourceEntry => {
      const entry = answers[field];
      if (entry.status === "not checked")
        return { subject, field, text: "", status: entry.status, restsOn: "Nothing" };
      const { text, status, basis, where } = entry;
      return { subject, field, text, status, restsOn: `${basisNames[basis]}: ${where}` };
    }),
  );
}
