import type { Returned, SpanNote } from "../notes.ts";
import type { Invocation } from "./invocations.ts";

/** A result that a request hands back to the model. */
interface Return {
  /** Left out if its id is reused, as some servers give every call the same one. */
  result: Returned | undefined;
  /** The first request to hold it. */
  request: SpanNote;
  asks: number;
  runs: number;
}

/** By call id. */
export type Returns = Map<unknown, Return>;

/** A call cannot be asked for once its result is in. */
const isTooLate = (asking: SpanNote, { request }: Return) =>
  asking === request || (asking.start ?? 0) > (request.start ?? Infinity);

function doubtReusedIds(returns: Returns, { responses, executions }: Invocation): void {
  for (const { span, model } of responses) {
    for (const { id } of model.reply?.calls ?? []) {
      const found = returns.get(id);
      if (found && (++found.asks > 1 || isTooLate(span, found))) found.result = undefined;
    }
  }
  for (const { tool } of executions) {
    const found = returns.get(tool.call.id);
    if (found && ++found.runs > 1) found.result = undefined;
  }
}

/** Where tool spans hold the results, messages may have been read for their ids alone. */
export function returnsIn(invocations: readonly Invocation[], idsOnly: boolean): Returns {
  const returns: Returns = new Map();
  for (const { responses } of invocations) {
    for (const { span } of responses) {
      for (const result of span.input?.results ?? []) {
        const earlier = returns.get(result.id);
        if (!earlier) returns.set(result.id, { result, request: span, asks: 0, runs: 0 });
        else if (!idsOnly && earlier.result?.result !== result.result) earlier.result = undefined;
      }
    }
  }
  for (const invocation of invocations) doubtReusedIds(returns, invocation);
  return returns;
}
