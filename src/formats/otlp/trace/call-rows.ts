import { fingerprint } from "../../../input/fingerprint.ts";
import type { Hole } from "../../../model/cell.ts";
import type { ToolCallFacts } from "../../../model/facts.ts";
import type { Output } from "../../format.ts";
import { CAPPED, cutResult } from "../read/content.ts";
import type { Execution } from "./invocations.ts";
import type { Ask } from "./pairing.ts";
import { keyOf, type Place } from "./places.ts";
import type { Trace } from "./trace.ts";

const GIVE_SPANS = "Give each tool call a span.";
const NO_SPAN: Hole = { cause: "absent", detail: "the call has no tool span", fix: GIVE_SPANS };

/** Ids of this length are a provider's random ones, and name one call wherever they turn up. */
const UNIQUE_ID_LENGTH = 16;

/** Limits count characters, of which a string here may need two for one. */
const reaches = (length: number | undefined, limit: number): length is number =>
  length !== undefined && length >= limit && length <= 2 * limit;

/**
 * A piece of a broken trace may be any agent's, so its calls are not compared with those of other
 * pieces. What is then found of repeats is a true lower bound.
 */
function keepApart(call: ToolCallFacts, piece: string | undefined): void {
  if (piece && typeof call.arguments === "number") {
    call.arguments = fingerprint([piece, call.arguments]);
  }
}

/** Fills in a result from the request that handed it back to the model. */
function addReturned(call: ToolCallFacts, trace: Trace): boolean {
  const returned = trace.returns.get(call.id)?.result;
  // A message may word a result otherwise than its span, so the two sources are never mixed.
  if (returned && !trace.spansHoldResults) Object.assign(call, returned);
  return Boolean(returned);
}

/** A call's two halves can lie in two traces, as after a pause for approval. Their id makes them one. */
function addHalf(call: ToolCallFacts, key: string, place: Place, out: Output<never>): void {
  const { id } = call;
  if (typeof id === "string" && id.length >= UNIQUE_ID_LENGTH) call.origin = id;
  out.add("toolCalls", place.session, call.origin ?? key, call);
}

export function addExecution(run: Execution, place: Place, trace: Trace, out: Output<never>): void {
  const { span, under = [] } = run;
  const { call: own, plainArguments, plainResult } = run.tool;
  const { lengthLimit } = trace;
  const ask = trace.linked.get(run);
  const asked = ask?.call;
  const issuer = ask?.response ?? (under.length === 1 ? under[0] : undefined);
  const call: ToolCallFacts = {
    order: span.start,
    time: span.start,
    endTime: span.end,
    turn: place.turn,
    id: own.id,
    response: issuer && keyOf(trace, issuer.span),
    tool: own.tool ?? asked?.tool,
    effect: own.effect ?? asked?.effect,
    path: own.path ?? asked?.path,
    arguments: reaches(plainArguments, lengthLimit) ? CAPPED : (own.arguments ?? asked?.arguments),
    argumentText: own.argumentText ?? asked?.argumentText,
    finished: true,
    status: own.status,
    error: own.error,
    exitCode: own.exitCode,
    result:
      reaches(plainResult, lengthLimit) && typeof own.result === "number"
        ? cutResult(own.result, plainResult)
        : own.result,
    resultSize: own.resultSize,
    resultText: own.resultText,
  };
  if (!trace.spansHoldResults) addReturned(call, trace);
  keepApart(call, trace.mingled ? span.id : run.fragment);
  out.cite(run);
  const key = keyOf(trace, span);
  if (run.opensInvocation && !ask && !run.nested) addHalf(call, key, place, out);
  else out.add("toolCalls", place.session, key, call);
}

/** A call that only its response shows: it is still running, or tools have no spans. */
export function addAsk(ask: Ask, place: Place, trace: Trace, out: Output<never>): void {
  const { response, index } = ask;
  const { start, end = start } = response.span;
  const key = keyOf(trace, response.span);
  const call: ToolCallFacts = { ...ask.call, response: key, turn: place.turn, order: end };
  keepApart(call, response.fragment);
  if (addReturned(call, trace)) {
    call.finished = true;
    call.status = NO_SPAN;
  } else if (response.fragment === undefined) call.finished = NO_SPAN;
  call.time = end;
  out.cite(response);
  addHalf(call, `${key}:${index}`, place, out);
}

/** Where tools have no spans, a conversation's next trace holds the results of the last one's calls. */
export function addLateResults(place: Place, trace: Trace, out: Output<never>): void {
  if (trace.hasToolSpans || !place.shared) return;
  const own = new Set(trace.unrun.map(({ call }) => call.id));
  for (const { result: returned } of trace.returns.values()) {
    if (!returned || own.has(returned.id)) continue;
    const { id: callId, result, resultSize, resultText } = returned;
    const outcome = { result, resultSize, resultText, status: NO_SPAN };
    out.add("toolResults", place.session, `${trace.id}:${callId}`, { callId, ...outcome });
  }
}
