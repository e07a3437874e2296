export const benchmarkNames = ["locomo", "longmemeval"] as const;
export type BenchmarkName = (typeof benchmarkNames)[number];

export const benchmarkTitles = { locomo: "LoCoMo", longmemeval: "LongMemEval" } as const;

/** LoCoMo's types are in the order of its category numbers, 1 to 4. */
export const questionTypes = {
  locomo: ["multi-hop", "temporal", "open-domain", "single-hop"],
  longmemeval: [
    "single-session-user",
    "single-session-assistant",
    "single-session-preference",
    "multi-session",
    "temporal-reasoning",
    "knowledge-update",
  ],
} as const;
export type QuestionType = (typeof questionTypes)[BenchmarkName][number];

export interface Turn {
  /** A person's name in LoCoMo; "user" or "assistant" in LongMemEval. */
  speaker: string;
  /** Both of LoCoMo's speakers are users. */
  role: "user" | "assistant";
  text: string;
  /** A description of the picture that was shared with this turn. */
  caption?: string;
}

/** A session carries no id and no flag, because the benchmarks' ids give the evidence away. */
export interface Session {
  /** Milliseconds since 1970, with the file's wall-clock time read as UTC. */
  time: number;
  turns: Turn[];
}

/** Where a turn is: indices into `Conversation.sessions` and that session's `turns`. */
export interface TurnPosition {
  session: number;
  turn: number;
}

export interface Question {
  id: string;
  /** A `QuestionType` in the benchmarks, and any word in a user's own file. */
  type: string;
  text: string;
  /** When it is asked, as `Session.time`. LoCoMo does not say. */
  time?: number;
  answer: string;
  /** The turns that hold the answer. For measuring retrieval only. */
  evidence: TurnPosition[];
  /** The side on which a user's own file puts it. */
  split?: "train" | "test";
}

/** One history and the questions about it: many in LoCoMo, one in LongMemEval. */
export interface Conversation {
  /** LoCoMo's `sample_id`, LongMemEval's `question_id`, or the user's `id`. */
  id: string;
  /** In time order. */
  sessions: Session[];
  questions: Question[];
}
