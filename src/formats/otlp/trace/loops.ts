import type { SpanNote } from "../notes.ts";
import type { Invocation } from "./invocations.ts";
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
