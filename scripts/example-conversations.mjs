// Writes data/examples/conversations.jsonl: generated conversations, in the course's own format.
import { writeFileSync } from "node:fs";
import { generateConversations } from "../dist/index.js";

const lines = generateConversations("locomo", { seed: "example", size: 6 }).map(
  ({ sessions, questions }, index) =>
    JSON.stringify({
      version: 1,
      id: `chat-${index + 1}`,
      sessions: sessions.map(({ time, turns }) => ({
        date: new Date(time).toISOString().slice(0, 10),
        turns: turns.map(({ speaker, text }) => ({ speaker, text })),
      })),
      questions: questions.slice(0, 20).map(({ text, answer, type }) => ({ question: text, answer, type })),
    }),
);
writeFileSync("data/examples/conversations.jsonl", `${lines.join("\n")}\n`);
