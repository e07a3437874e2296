// From a task and options to its runs. What can be wrong with them is refused here, before a model is loaded.
import { provenance, type RunIdentity } from "../../ablation/store.js";
import { type Conversation, conversationSchema } from "../../agents/messages.js";
import type { AgentTask } from "../../agents/task.js";
import { downloadProgress } from "../../display/downloads.js";
import { exists, readFile } from "../../host/files.js";
import { basename, join, resolve } from "../../host/paths.js";
import { onFile } from "../../io/errors.js";
import { sha256 } from "../../io/hash.js";
import { unexpected } from "../../io/returned.js";
import { validate } from "../../io/validate.js";
import { listOf } from "../../io/words.js";
import { type ModelOutline, outlineModel } from "../../lm/files/pretrained.js";
import { Random } from "../../runtime/random.js";
import { drawn, type Split, splitProblems } from "./problems.js";
import { type GivenSettings, type Settings, settingsOf } from "./settings.js";
import { contentKey, taskFrom, type TaskSource } from "./source.js";

/** What the user asked for. */
export interface AgentRequest {
  source: TaskSource;
  model: string;
  settings: GivenSettings;
  /** Present if nothing is trained. */
  evaluation?: { adapter?: string };
}

/** A request, with what its names and paths stand for now. */
export interface AgentPlan extends AgentRequest {
  task: AgentTask;
  settings: Settings;
  split: Split;
  outline: ModelOutline;
  /** It holds no path. */
  modelName: string;
}

export interface AgentJob extends RunIdentity {
  config: Record<string, unknown>;
}

export async function planAgent(request: AgentRequest): Promise<AgentPlan> {
  const { task, keyOf } = taskFrom(request.source);
  const settings = settingsOf(task, request.settings);
  const split = splitProblems(task, keyOf, settings);
  const outline = await outlineModel(request.model, downloadProgress);
  const modelName = exists(request.model) ? basename(resolve(request.model)) : request.model;
  return { ...request, task, settings, split, outline, modelName };
}

export async function jobOf(plan: AgentPlan, seed: number, gpu?: boolean): Promise<AgentJob> {
  const { source, settings, split, outline, modelName, evaluation, task } = plan;
  const adapter = evaluation?.adapter;
  const config = {
    code: source.code,
    problems: split.digest,
    model: { name: modelName, revision: outline.revision },
    settings,
    ...(evaluation
      ? { adapter: adapter === undefined ? null : adapterDigest(adapter) }
      : { demonstrations: contentKey(demonstrationsOf(task, seed)) }),
  };
  return { task: evaluation ? "arl eval" : "arl train", config, seed, ...(await provenance(gpu)) };
}

export const adapterFiles = ["adapter_model.safetensors", "adapter_config.json"];

function adapterDigest(folder: string): string {
  const paths = adapterFiles.map((name) => join(folder, name));
  return sha256(...paths.map((path) => onFile(path, () => readFile(path))));
}

export function demonstrationsOf({ demonstrations }: AgentTask, seed: number): Conversation[] {
  if (!demonstrations) return [];
  const given = drawn(demonstrations, new Random(seed).stream("demonstrations"), "the demonstrations");
  if (!Array.isArray(given))
    throw unexpected(given, "What demonstrations returned", "a list of conversations");
  return given.map((each, index) => validate(conversationSchema, each, `Demonstration ${index + 1}`));
}

/** Reasons to doubt the held-out score. */
export function splitWarnings({ split, source: { rows } }: AgentPlan): string[] {
  const { shared, repeated, places, testSize } = split;
  const some = (numbers: readonly number[]): string => {
    const lines = rows?.test ? numbers.map((number) => rows.test!.places[places![number]]) : [];
    return `${numbers.length} of the ${testSize} ${rows ? "test rows" : "held-out problems"}${lines.length > 0 ? ` (${listOf(lines, 5)})` : ""}`;
  };
  const [training, earlier] = rows
    ? ["have a prompt that is also in the training file", "the prompt of an earlier row"]
    : ["are also trained on", "an earlier one"];
  return [
    ...(shared.length > 0 ? [`${some(shared)} ${training}, so the score may be memorised.`] : []),
    ...(repeated.length > 0 ? [`${some(repeated)} repeat ${earlier}, so the intervals are too narrow.`] : []),
  ];
}
