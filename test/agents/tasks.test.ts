import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { requireAgentTask } from "../../src/agents/task.js";
import { agentTasks, Random, range, runJavaScript } from "../../src/index.js";
import { packageRoot } from "../../src/host/package.js";

const draws = (make, count = 200) => range(count).map((number) => make(new Random(count).stream(number)));

/** Plays an episode with no model: `move` sees the messages, and gives a text or [tool, arguments]. */
async function playWith({ agent }, problem, move) {
  const metrics = {};
  const chat = async (messages) => {
    const made = move(messages);
    const [text, toolCalls] =
      typeof made === "string" ? [made, []] : ["", [{ id: "1", name: made[0], arguments: made[1] }]];
    return { role: "assistant", content: text, text, toolCalls, finish: "stop" };
  };
  return { ...(await agent({ chat, problem, log: (more) => Object.assign(metrics, more) })), ...metrics };
}

describe.each(Object.entries(agentTasks))("%s", (name, task) => {
  test("its stored runs have today's settings, and are those in the docs", () => {
    const read = (path) => readFileSync(join(packageRoot, path), "utf8");
    const { settings, seeds } = JSON.parse(read(`data/results/${name}/results.json`));
    expect(settings).toMatchObject(task.settings);
    expect(seeds.map(({ seed }) => seed)).toEqual([0, 1, 2]);
    const docs = read("docs/agent-tasks.md").replace(/ +/g, " ");
    for (const { seed, before, after } of seeds)
      expect(docs).toContain(
        `| \`${name}\` | ${seed} | ${before.mean.toFixed(2)} | ${after.mean.toFixed(2)} |`,
      );
  });

  test("is a valid task, whose held-out problems are never trained on or shown", () => {
    requireAgentTask(task, name);
    const wording = (problem) => problem.question ?? problem.remarks.map(({ text }) => text).join();
    const trained = new Set(draws(task.train, 3000).map(wording));
    const heldOut = draws(task.test).map(wording);
    expect(heldOut.filter((each) => trained.has(each))).toEqual([]);
    expect(new Set(heldOut).size).toBeGreaterThan(190);
    const shown = task.demonstrations(new Random(0));
    expect(shown).toHaveLength(32);
    expect(heldOut.filter((each) => JSON.stringify(shown).includes(each))).toEqual([]);
  });
});

test("tool-search pays the right route, and no other", async () => {
  const task = agentTasks["tool-search"];
  for (const problem of draws(task.test, 30)) {
    const [first, second] = problem.route;
    const following = (fields) => (messages) => {
      const found = messages.findLast(({ role }) => role === "tool")?.content;
      const field = fields[(messages.length - 1) / 2];
      return field ? ["search", { person: found ?? first.person, field }] : found;
    };
    const play = (...fields) => playWith(task, problem, following(fields));
    expect(await play(first.field, second.field)).toEqual({
      correct: 1,
      firstSearch: 0.5,
      secondSearch: 0.5,
      form: 1,
    });
    expect(await play(second.field)).toEqual({ correct: 0, firstSearch: 0, secondSearch: 0, form: 0 });
    expect(await play(first.field === "cook" ? "doctor" : "cook", second.field)).toEqual({
      correct: 0,
      firstSearch: 0,
      secondSearch: 0.5,
      form: 1,
    });
    const samePerson = (messages) => [
      "search",
      { ...first, field: problem.route[(messages.length - 1) / 2].field },
    ];
    const shortcut = await playWith(task, problem, (messages) =>
      messages.length < 5 ? samePerson(messages) : "",
    );
    expect(shortcut).toMatchObject({ correct: 0, firstSearch: 0.5, secondSearch: 0 });
  }
});

test("tool-code's answers are whole numbers that the interpreter gives, and wrong code is form alone", async () => {
  const task = agentTasks["tool-code"];
  for (const { question, code, answer } of draws(task.test)) {
    expect((await runJavaScript(code)).output).toBe(String(answer));
    expect(Number.isInteger(answer) && answer > 0).toBe(true);
    const [told, used] = [question, code.replace(/(?<=\))\/2$/, "")].map((text) => text.match(/\d+/g));
    expect(told.map((_, aside) => told.toSpliced(aside, 1))).toContainEqual(used);
  }
  const problem = task.test(new Random(0));
  const running = (code) => (messages) =>
    messages.length === 1 ? ["run", { code }] : messages.at(-1).content;
  expect(await playWith(task, problem, running(problem.code))).toEqual({ correct: 1, form: 1 });
  expect(await playWith(task, problem, running(`${problem.code}+1`))).toEqual({ correct: 0, form: 1 });
  expect(await playWith(task, problem, running("require('fs')"))).toEqual({ correct: 0, form: 0 });
});

test("memory-manager can always be solved, but not without each of its moves", async () => {
  const task = agentTasks["memory-manager"];
  const expert =
    ({ remarks }, instead = {}) =>
    (messages) => {
      const [notes, text] = messages[1].content.split("\n");
      const { topic, value, lasts } = remarks.find((remark) => remark.text === text);
      const right = !lasts
        ? "ok"
        : value === undefined
          ? "delete"
          : notes.split(/[:,] /).includes(topic)
            ? "update"
            : "add";
      const move = instead[right] ?? right;
      return move === "ok" ? move : [move, { topic, value }];
    };
  const problems = draws(task.test, 60);
  const solved = async (instead) => {
    const played = await Promise.all(
      problems.map((problem) => playWith(task, problem, expert(problem, instead))),
    );
    expect(played.every(({ form }) => form === 1)).toBe(true);
    return played.filter((episode) => episode.solved).length;
  };
  expect(await solved()).toBe(60);
  for (const instead of [{ ok: "add" }, { update: "add" }, { delete: "ok" }])
    expect(await solved(instead)).toBeLessThan(50);

  const said = (topic, value) => ({ topic, value });
  const keepNewest = task.baselines["keep the newest"];
  const answers = { pet: "cat", car: "Fiat" };
  expect(
    keepNewest({ answers, remarks: [said("mood", "sad"), said("pet", "cat"), said("car", "Fiat")] }),
  ).toBe(1);
  expect(
    keepNewest({ answers, remarks: [said("pet", "cat"), said("car", "Fiat"), said("mood", "sad")] }),
  ).toBe(0);
});
