import type { SpanNote } from "../notes.ts";
import { producerNamed } from "../producers.ts";
import { type Invocation, stepsOf } from "./invocations.ts";
import { callsTools, type Response } from "./responses.ts";

/**
 * Where only model calls have spans, a subagent's lie among those of its parent. The ids of calls
 * tell the loops apart, since each request hands back what the one before it asked for.
 */
export function splitLoops(invocation: Invocation): Invocation[] {
  const { responses } = invocation;
  const resultsIn = ({ span }: Response) => span.input?.results.map(({ id }) => id) ?? [];
  const handedBack = new Set<unknown>(responses.flatMap(resultsIn));
  const own: Response[] = [];
  const others: Response[][] = [];
  const askers = new Map<unknown, Response[]>();
  const waiting = new Set<unknown>();
  for (const response of responses) {
    const results = resultsIn(response);
    let loop = results.map((id) => askers.get(id)).find(Boolean);
    const beginsOne = response.span.input?.kept === true && results.length === 0;
    if (beginsOne && waiting.size > 0 && callsTools(response)) {
      loop = [];
      others.push(loop);
    }
    loop ??= own;
    loop.push(response);
    for (const id of results) waiting.delete(id);
    for (const { id } of response.model.reply?.calls ?? []) {
      if (!askers.has(id) && handedBack.has(id)) waiting.add(id);
      askers.set(id, loop);
    }
  }
  invocation.responses = own;
  const besideIt = (loop: Response[]): Invocation => {
    const [{ file, line, fragment, span }] = loop as [Response];
    const beside: SpanNote = { ...span, end: loop.at(-1)?.span.end };
    return { file, line, fragment, beside, responses: loop, executions: [], children: [] };
  };
  return [invocation, ...others.map(besideIt)];
}

/** Whether an agent's span begins with the result of a call that an earlier one made. */
export function isLaterStep(invocation: Invocation): boolean {
  const input = stepsOf(invocation)[0]?.span.input;
  const { runsSteps } = producerNamed(invocation.span?.producer) ?? {};
  return Boolean(runsSteps && input?.results[0] && input.prompts === input.answeredPrompts);
}

/** Makes one invocation of the steps of such a loop, where they share a trace. */
export function joinSteps(invocations: Invocation[]): Invocation[] {
  const runners = new Map<unknown, Invocation>();
  return invocations.filter((step) => {
    const { span, parent, responses, executions, children } = step;
    const before = isLaterStep(step) && runners.get(stepsOf(step)[0]?.span.input?.results[0]?.id);
    const loop = before && before.parent === parent ? before : step;
    for (const { tool } of executions) runners.set(tool.call.id, loop);
    if (loop === step || !loop.span || !span) return true;
    loop.span = { ...loop.span, end: span.end, failed: span.failed, finish: span.finish };
    loop.responses.push(...responses);
    loop.executions.push(...executions);
    loop.children.push(...children);
    for (const child of children) child.parent = loop;
    if (parent) parent.children = parent.children.filter((child) => child !== step);
    return false;
  });
}
