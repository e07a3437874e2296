// Where a task comes from: a name, a module, files of rows, or the caller's own object.
import {
  bundleModule,
  type Bundles,
  type ModuleExport,
  namesModule,
  withModules,
} from "../../ablation/modules.js";
import { type AgentTask, requireAgentTask } from "../../agents/task.js";
import { agentTasks } from "../../agents/tasks/index.js";
import { basename } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { digestOf, readableJson } from "../../io/run-identity.js";
import { listOf } from "../../io/words.js";
import { type RowReward, rowRewards, rowTask } from "./row-task.js";
import { readRows, type Row, type RowFile } from "./rows.js";

/** Files of rows. With no `test`, some of `data` are held out. */
export interface DataFiles {
  data?: string;
  test?: string;
  /** "exact", "f1", or a module. */
  reward: string;
}

/** All that a worker needs to make the task again, unless `code` is the task itself. */
export interface TaskSource {
  /** For people. It holds no path. */
  name: string;
  /** The task, or with `rows` its reward. */
  code: string | ModuleExport | AgentTask;
  bundles: Bundles;
  rows?: { train?: RowFile; test?: RowFile };
}

/** Problems with the same key are the same problem. */
export type ProblemKey = (problem: unknown) => string;

export async function sourceOf(given: string | DataFiles | AgentTask): Promise<TaskSource> {
  const bundles: Bundles = {};
  const codeOf = async (text: string, what: string, named: object): Promise<string | ModuleExport> => {
    if (Object.hasOwn(named, text)) return text;
    const quoted = JSON.stringify(text);
    if (namesModule(text)) return bundleModule(text, ".", bundles);
    const choices = [...Object.keys(named), `a module such as ./${what}.ts`].join(", ");
    throw new InputError(`There is no ${what} ${quoted}. Give one of: ${choices}.`);
  };
  if (typeof given === "string")
    return { name: basename(given), code: await codeOf(given, "task", agentTasks), bundles };
  if (!isDataFiles(given)) return { name: "agent", code: given, bundles };

  const code = await codeOf(given.reward, "reward", rowRewards);
  const read = async (path?: string): Promise<RowFile | undefined> =>
    path === undefined ? undefined : readRows(path, typeof code === "string");
  const rows = { train: await read(given.data), test: await read(given.test) };
  const files = [given.data, given.test].flatMap((path) => (path === undefined ? [] : basename(path)));
  return { name: `${listOf(files)}, rewarded by ${basename(given.reward)}`, code, bundles, rows };
}

function isDataFiles(given: unknown): given is DataFiles {
  const { data, test, reward, agent } = (given ?? {}) as DataFiles & Partial<AgentTask>;
  return !agent && typeof reward === "string" && typeof (data ?? test) === "string";
}

/** A module is run anew at each call, so no seed sees another's state. */
export function taskFrom({ name, code, bundles, rows }: TaskSource): { task: AgentTask; keyOf: ProblemKey } {
  const isNamed = typeof code === "string";
  const own = isNamed || Object.keys(bundles).length === 0 ? code : withModules<unknown>(code, bundles);
  if (!rows) return { task: requireAgentTask(isNamed ? agentTasks[code] : own, name), keyOf: contentKey };
  const reward = isNamed ? rowRewards[code] : own;
  if (typeof reward !== "function")
    throw new InputError(`${name}: the module must export a function of a reply and its answer.`);
  const task = rowTask(rows.train?.rows ?? [], rows.test?.rows, reward as RowReward);
  return { task: task as AgentTask, keyOf: (row) => contentKey((row as Row).prompt) };
}

/** A problem that holds a function or an instance of a class is known by as much as can be seen of it. */
export function contentKey(value: unknown): string {
  return digestOf(value) ?? digestOf(readableJson(value))!;
}
