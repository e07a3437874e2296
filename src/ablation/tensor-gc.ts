// TensorFlow.js frees a tensor only when told to, so a model that each run loads would stay for ever. Nor can all
// that a run made be freed, since the user's code may keep a model for the next run. The garbage collector knows which.
import once from "lodash/once.js";
import { collectGarbage, nextTurn } from "../host/scheduling.js";
import { tf } from "../runtime/backend.js";

/** The tensors that runs have made and not freed, by id. */
const recent = new Map<number, tf.Tensor>();
/** Those that an earlier collection left, with all that it takes to free one once the tensor itself is gone. */
const older = new Map<
  number,
  Pick<tf.Tensor, "id" | "dataId" | "dtype" | "size"> & { tensor: WeakRef<tf.Tensor> }
>();
let runsUnderWay = 0;

/** Does one run, then frees the tensors that nothing refers to any more, if runs have left over `slackBytes`. */
export async function freeingTensors<Result>(
  run: () => Result | Promise<Result>,
  slackBytes = 0,
): Promise<Result> {
  watchTensors();
  runsUnderWay++;
  try {
    return await run();
  } finally {
    runsUnderWay--;
    if ([...recent.values()].reduce((bytes, { size }) => bytes + 4 * size, 0) > slackBytes)
      await freeUnreachable();
  }
}

const watchTensors = once((): void => {
  const engine = tf.engine();
  const [track, dispose] = [engine.trackTensor.bind(engine), engine.disposeTensor.bind(engine)];
  engine.trackTensor = (tensor, backend) => {
    if (runsUnderWay > 0) recent.set(tensor.id, tensor);
    track(tensor, backend);
  };
  engine.disposeTensor = (tensor) => {
    if (!recent.delete(tensor.id)) older.delete(tensor.id);
    dispose(tensor);
  };
});

async function freeUnreachable(): Promise<void> {
  const engine = tf.engine();
  recent.forEach((tensor, id) => {
    const { dataId, dtype, size } = tensor;
    older.set(id, { id, dataId, dtype, size, tensor: new WeakRef(tensor) });
  });
  recent.clear();
  // A new WeakRef holds its target until the event loop's next turn.
  await nextTurn();
  // The engine's list of variables would keep every one of them alive.
  const { registeredVariables } = engine;
  for (const name in registeredVariables)
    if (older.has(registeredVariables[name].id)) delete registeredVariables[name];
  collectGarbage();
  for (const entry of older.values()) {
    const tensor = entry.tensor.deref();
    if (!tensor) engine.disposeTensor(entry as unknown as tf.Tensor);
    else if (tensor instanceof tf.Variable) registeredVariables[tensor.name] = tensor as tf.Variable;
  }
}
