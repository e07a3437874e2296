// Lets an interrupt stop the user's code. A function notes the count of interrupts as it starts, and throws if the count
// has moved at a loop's next turn or when an `await` returns. So all that was running stops, and nothing that starts later.
import ts from "@tslab/typescript-for-tslab";
import type { Host } from "./host.js";
import { call, variable } from "./syntax.js";

const { factory } = ts;

/** What rewritten code needs in its scope. */
export function stoppableScope({ interrupts, stop }: Host): Record<string, unknown> {
  return {
    __interrupts: interrupts,
    __since: interrupts.dealtWith,
    __stop: stop,
    __resume: (value: unknown, since: number): unknown => (interrupts.come === since ? value : stop()),
  };
}

export function stoppable(context: ts.TransformationContext): ts.Transformer<ts.SourceFile> {
  const since = (): ts.Expression => factory.createIdentifier("__since");
  const count = (which: keyof Host["interrupts"]): ts.Expression =>
    factory.createPropertyAccessExpression(factory.createIdentifier("__interrupts"), which);
  /** Whether the function being visited looks at the count. */
  let isChecked = false;

  function visit(node: ts.Node): ts.Node {
    if (ts.isFunctionLike(node) && "body" in node)
      return ts.visitEachChild(
        node,
        (child) => (child === node.body ? noting(child) : visit(child)),
        context,
      );
    if (ts.isIterationStatement(node, false))
      return ts.visitEachChild(
        node,
        (child) => (child === node.statement ? checking(child) : visit(child)),
        context,
      );
    const visited = ts.visitEachChild(node, visit, context);
    if (ts.isAwaitExpression(visited)) {
      isChecked = true;
      return call("__resume", visited, since());
    }
    if (!ts.isYieldExpression(visited)) return visited;
    // A generator that was waiting to be asked for more was not running.
    isChecked = true;
    const pair = factory.createArrayLiteralExpression([
      visited,
      factory.createAssignment(since(), count("dealtWith")),
    ]);
    return factory.createElementAccessExpression(pair, 0);
  }

  function checking(loopBody: ts.Node): ts.Block {
    isChecked = true;
    const stop = factory.createExpressionStatement(call("__stop"));
    const check = factory.createIfStatement(factory.createStrictInequality(count("come"), since()), stop);
    return factory.createBlock([check, visit(loopBody) as ts.Statement], true);
  }

  function noting(functionBody: ts.Node): ts.Node {
    const outer = isChecked;
    isChecked = false;
    let body = visit(functionBody);
    if (isChecked) {
      const statements = ts.isBlock(body)
        ? body.statements
        : [factory.createReturnStatement(body as ts.Expression)];
      body = factory.createBlock([variable("__since", count("dealtWith")), ...statements], true);
    }
    isChecked = outer;
    return body;
  }

  return (file) => ts.visitEachChild(file, visit, context);
}
