// The chapters, the labs and the readings, as kept in the JSON files of syllabus/.

import { z } from "zod";
import { packageRoot } from "../host/package.js";
import { join } from "../host/paths.js";
import { readJson } from "../io/json-file.js";

export const syllabusFolder: string = join(packageRoot, "syllabus");
export const version = z.literal(1);
export const text = z.string().min(1);
const twoDigits = z.string().regex(/^\d\d$/, "expected two digits");

const chapterSchema = z
  .strictObject({
    number: twoDigits,
    /** P0 is the spine, P1 what a builder needs, P2 what one track needs, and P3 context. */
    tier: z.enum(["tour", "P0", "P1", "P2", "P3", "capstone"]),
    subject: text,
    experiment: text,
    /** Its master is syllabus/chapters/NUMBER-SLUG.ts. */
    slug: z.string().regex(/^[a-z0-9]+(-[a-z0-9]+)*$/),
    /** The chapters that its master's "Needs" line names. A test holds the two equal. */
    needs: z.array(twoDigits),
  })
  .refine(
    ({ number, needs }) => needs.every((needed) => needed < number),
    "a chapter may need only earlier chapters",
  );

const labSchema = z.strictObject({
  number: z.string().regex(/^lab-\d$/),
  /** Its master is syllabus/labs/NUMBER-SLUG.ts. */
  slug: chapterSchema.shape.slug,
  subject: text,
  /** What the learner writes. */
  builds: text,
  /** The chapter that it follows. */
  after: twoDigits,
});

const readingSchema = z.strictObject({
  /** A source on the shelf is further reading, which no chapter depends on. */
  priority: z.enum(["P0", "P1", "P2", "P3", "capstone", "shelf"]),
  chapter: twoDigits,
  source: text,
  link: z.url({ protocol: /^https?$/ }).optional(),
  sections: text.optional(),
});

export type Chapter = z.output<typeof chapterSchema>;
export type Lab = z.output<typeof labSchema>;
export type Reading = z.output<typeof readingSchema>;

export interface Syllabus {
  /** In order, so that chapter 07 is `chapters[7]`. */
  chapters: Chapter[];
  labs: Lab[];
  readings: Reading[];
  /** Whose syllabus this follows. */
  credit: string;
}

/** The parts into which the course map and the site divide the chapters. */
export const parts: { title: string; tiers: Chapter["tier"][]; purpose: string }[] = [
  {
    title: "The tour",
    tiers: ["tour"],
    purpose: "The tools, and the one idea that every later chapter refines.",
  },
  {
    title: "The spine (P0)",
    tiers: ["P0"],
    purpose:
      "From a Markov decision process to an audit of an agent's training run. Each builds on the last.",
  },
  {
    title: "For builders (P1)",
    tiers: ["P1"],
    purpose: "What you need before you run a trainer of your own.",
  },
  {
    title: "Tracks and context (P2, P3)",
    tiers: ["P2", "P3"],
    purpose: "Take the ones that your work calls for.",
  },
  {
    title: "The capstone",
    tiers: ["capstone"],
    purpose:
      "Repeat a published experiment on an agent that answers questions from its memory of long conversations.",
  },
];

/** "07-grpo" or "lab-2-ppo": the name of a master, and of its notebook. */
export function notebookName({ number, slug }: Chapter | Lab): string {
  return `${number}-${slug}`;
}

/** "07" or "Lab 2". */
export function labelOf({ number }: Chapter | Lab): string {
  return number.replace("lab-", "Lab ");
}

/** Accepts the number of one of these chapters. */
export function chapterNumberIn(chapters: readonly Chapter[]): z.ZodString {
  return twoDigits.refine((number) => Number(number) < chapters.length, "there is no such chapter");
}

export function loadSyllabus(folder = syllabusFolder): Syllabus {
  const inOrder = z
    .array(chapterSchema)
    .refine(
      (all) => all.every(({ number }, at) => Number(number) === at),
      "expected the numbers 00, 01, … in order",
    );
  const { chapters } = readJson(
    z.strictObject({ version, chapters: inOrder }),
    join(folder, "chapters.json"),
  );
  const placed = readingSchema.extend({ chapter: chapterNumberIn(chapters) });
  const { readings, credit } = readJson(
    z.strictObject({ version, credit: text, readings: z.array(placed) }),
    join(folder, "readings.json"),
  );
  const labsSchema = z.array(labSchema.extend({ after: chapterNumberIn(chapters) }));
  const { labs } = readJson(z.strictObject({ version, labs: labsSchema }), join(folder, "labs.json"));
  return { chapters, labs, readings, credit };
}
