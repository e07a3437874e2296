// LoCoMo (Maharana et al., ACL 2024): long conversations between two people, with many questions on each.

import { z } from "zod";
import { validate } from "../../io/validate.js";
import { answerField, inTimeOrder, timeField, utcTime } from "./fields.js";
import { type Conversation, type Question, questionTypes, type Turn, type TurnPosition } from "./types.js";

/** These questions have no answer in the conversation. The experiment leaves them out. */
const adversarialCategory = 5;

const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

const sessionTime = timeField((text) => {
  const match = /^(1[0-2]|0?[1-9]):(\d\d) ([ap]m) on (\d\d?) ([a-z]+),? (\d{4})$/.exec(text.toLowerCase());
  if (!match) return undefined;
  const [, hour, minute, half, day, month, year] = match;
  const hourOfDay = (Number(hour) % 12) + (half === "pm" ? 12 : 0);
  return utcTime(Number(year), months.indexOf(month.slice(0, 3)) + 1, Number(day), hourOfDay, Number(minute));
}, "1:56 pm on 8 May, 2023");

const sessionTurns = z.array(
  z.object({
    speaker: z.string(),
    dia_id: z.string().optional(),
    text: z.string(),
    blip_caption: z.string().nullish(),
  }),
);

const sample = z.object({
  sample_id: z.string().min(1),
  conversation: z.record(z.string(), z.unknown()),
  qa: z.array(
    z.object({
      question: z.string(),
      answer: z.unknown().optional(),
      evidence: z.array(z.string()).default([]),
      category: z.int().min(1).max(adversarialCategory),
    }),
  ),
});

/** One record of the file. A question's id is `<sample_id>:<index in qa>`, counting the dropped ones too. */
export function parseLocomo(record: unknown, place: string): Conversation {
  const { sample_id: id, conversation, qa } = validate(sample, record, place);
  const sessions = parseSessions(conversation, place);

  const positions = new Map<string, TurnPosition>();
  for (const [session, { turns }] of sessions.entries())
    for (const [turn, { dia_id = "" }] of turns.entries())
      for (const turnId of turnIds(dia_id)) positions.set(turnId, { session, turn });

  const questions = qa.flatMap(({ question, answer, evidence, category }, index): Question[] => {
    if (category === adversarialCategory) return [];
    return [
      {
        id: `${id}:${index}`,
        type: questionTypes.locomo[category - 1],
        text: question,
        answer: validate(answerField, answer, `${place}: qa.${index}.answer`),
        // A few entries cite a turn that does not exist.
        evidence: [...new Set(evidence.flatMap(turnIds))].flatMap((turnId) => positions.get(turnId) ?? []),
      },
    ];
  });

  return {
    id,
    sessions: sessions.map(({ time, turns }) => ({ time, turns: turns.map(toTurn) })),
    questions,
  };
}

type StoredTurn = z.output<typeof sessionTurns>[number];

/** Sessions are the keys `session_N`, dated by `session_N_date_time`. Some dates have no session. */
function parseSessions(
  conversation: Record<string, unknown>,
  place: string,
): { time: number; turns: StoredTurn[] }[] {
  const numberOf = (key: string): number => Number(key.slice("session_".length));
  const keys = Object.keys(conversation).filter((key) => /^session_\d+$/.test(key));
  return inTimeOrder(
    keys
      .sort((a, b) => numberOf(a) - numberOf(b))
      .map((key) => ({
        time: validate(
          sessionTime,
          conversation[`${key}_date_time`],
          `${place}: conversation.${key}_date_time`,
        ),
        turns: validate(sessionTurns, conversation[key], `${place}: conversation.${key}`),
      })),
  );
}

/** The turns that an entry names. Most name one, as "D8:6"; some read "D8:6; D9:17", "D:11:26" or "D30:05". */
function turnIds(entry: string): string[] {
  return [...entry.matchAll(/D:?(\d+):(\d+)/g)].map(
    ([, session, turn]) => `${Number(session)}:${Number(turn)}`,
  );
}

function toTurn({ speaker, text, blip_caption: caption }: StoredTurn): Turn {
  return { speaker, role: "user", text, ...(caption ? { caption } : {}) };
}
