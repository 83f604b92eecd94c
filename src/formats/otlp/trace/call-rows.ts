import type { Builder } from "../../../builder/builder.ts";
import { name } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import { type MissingReason, PENDING } from "../../../model/cell.ts";
import type { ToolCallFacts } from "../../../model/facts.ts";
import { isOpen } from "../notes.ts";
import { CAPPED } from "../read/content.ts";
import { UNIQUE_ID_LENGTH } from "./doubles.ts";
import type { Execution } from "./invocations.ts";
import type { RequestedCall } from "./pairing.ts";
import { type InvocationPlace, keyOf, sessionAt } from "./places.ts";
import type { Response } from "./responses.ts";
import type { Trace } from "./trace.ts";

const GIVE_SPANS = "Give each tool call a span.";
const NO_SPAN: MissingReason = {
  cause: "absent",
  detail: "the call has no tool span",
  fix: GIVE_SPANS,
};

const BROKE_OFF: MissingReason = {
  cause: "interrupted",
  detail: "the agent stopped during a call, whose span has neither a result nor an error",
};
const NOT_REPORTED: MissingReason = {
  cause: "blind-spot",
  detail: "the provider ran the tool, and the log does not say how that went",
};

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

/** Only the settings say which tools run commands, unless spans have exit codes of their own. */
function doubtCommand(call: ToolCallFacts, { hasExitCodes }: Trace): void {
  if (!hasExitCodes && !call.effect)
    call.exitCode ??= { cause: "undeclared", hint: name(call.tool) };
}

/** Fills in a result from the request that handed it back to the model. */
function addReturned(call: ToolCallFacts, trace: Trace): boolean {
  const returned = trace.returns.get(call.id)?.result;
  // A message may word a result otherwise than its span, so the two sources are never mixed.
  if (returned && !trace.spansHoldResults) {
    const { status = call.status, exitCode = call.exitCode } = returned;
    Object.assign(call, returned, { exitCode, status: call.status === "error" ? "error" : status });
  }
  return Boolean(returned);
}

/**
 * The key of a call whose two halves may lie in two traces, as after a pause for approval. A unique
 * id makes them one anywhere, and any id does in a conversation that is known to pause.
 */
function keyOfHalf(call: ToolCallFacts, inConversation: boolean): string | undefined {
  const { id, tool } = call;
  if (typeof id !== "string") return undefined;
  if (id.length >= UNIQUE_ID_LENGTH) call.origin = id;
  return call.origin ?? (inConversation ? `${id} ${tool}` : undefined);
}

/** The response that asked for a tool span's call, by an id or by holding it. */
export function issuerOf(run: Execution, trace: Trace): Response | undefined {
  const { under = [] } = run;
  return trace.linked.get(run)?.response ?? (under.length === 1 ? under[0] : undefined);
}

export function addExecution(
  run: Execution,
  place: InvocationPlace,
  trace: Trace,
  out: Builder<never>,
): void {
  const { span } = run;
  const { call: own, kind, plainArguments, plainResult } = run.tool;
  const { lengthLimit } = trace;
  const ask = trace.linked.get(run);
  const asked = ask?.call;
  const issuer = issuerOf(run, trace);
  const call: ToolCallFacts = {
    endTime: span.end,
    id: own.id,
    response: issuer && !issuer.isLoop ? keyOf(trace, issuer.span) : undefined,
    tool: own.tool ?? asked?.tool,
    effect: own.effect ?? asked?.effect,
    path: own.path ?? asked?.path,
    arguments: reaches(plainArguments, lengthLimit) ? CAPPED : (own.arguments ?? asked?.arguments),
    argumentText: own.argumentText ?? asked?.argumentText,
    argumentMatches: (own.arguments === undefined ? asked : own)?.argumentMatches,
    finished: isOpen(span) ? PENDING : true,
    status: own.status,
    error: own.error,
    exitCode: own.exitCode,
    result:
      reaches(plainResult, lengthLimit) && typeof own.result === "number"
        ? { ...CAPPED, kept: own.result, atLeast: plainResult }
        : own.result,
    resultSize: own.resultSize,
    resultText: own.resultText,
    resultMatches: own.resultMatches,
  };
  // A cancelled tool's span ends as a healthy one does, with its arguments but no result.
  const lacksOnlyResult = typeof own.arguments === "number" && own.result === undefined;
  if (run.mayBeCancelled && lacksOnlyResult && own.status === "ok" && !span.succeeded && ask) {
    call.status = call.finished = BROKE_OFF;
  }
  if (kind === "handoff" && asked) Object.assign(call, asked);
  if (!trace.spansHoldResults) addReturned(call, trace);
  else if (trace.returns.get(call.id)?.result?.status === "error") call.status = "error";
  if (kind !== "handoff" && kind !== "hosted") doubtCommand(call, trace);
  keepApart(call, trace.mingled ? span.id : run.fragment);
  out.cite(run);
  const isHalf = run.opensInvocation && !ask && !run.outer;
  const key = (isHalf && keyOfHalf(call, place.shared)) || keyOf(trace, span);
  sessionAt(place, key, span.start, out).call(call);
}

/** A call that only its response shows: it is still running, the provider ran it, or tools have no spans. */
export function addAsk(
  ask: RequestedCall,
  place: InvocationPlace,
  trace: Trace,
  out: Builder<never>,
): void {
  const { response, index } = ask;
  const { start, end = start } = response.span;
  const key = keyOf(trace, response.span);
  const { hosted, ...asked } = ask.call;
  const call: ToolCallFacts = { ...asked, response: key };
  keepApart(call, response.fragment);
  if (hosted) {
    const returned = response.model.reply?.results?.find(({ id }) => id === call.id);
    Object.assign(call, returned, {
      finished: true,
      status: call.status ?? returned?.status ?? NOT_REPORTED,
    });
    call.result ??= NOT_REPORTED;
  } else if (addReturned(call, trace)) {
    call.finished = true;
    call.status ??= NO_SPAN;
  } else if (response.fragment === undefined) call.finished = NO_SPAN;
  if (!hosted) doubtCommand(call, trace);
  out.cite(response);
  const shared = keyOfHalf(call, place.shared && trace.paused);
  sessionAt(place, shared ?? `${key}:${index}`, end, out).call(call);
}

/** Where tools have no spans, a conversation's next trace holds the results of the last one's calls. */
export function addLateResults(place: InvocationPlace, trace: Trace, out: Builder<never>): void {
  if (trace.hasToolSpans || !place.shared) return;
  const own = new Set(trace.unrun.map(({ call }) => call.id));
  for (const { result: returned } of trace.returns.values()) {
    if (!returned || own.has(returned.id)) continue;
    const { id: callId, status = NO_SPAN, ...outcome } = returned;
    sessionAt(place, `${trace.id}:${callId}`, undefined, out).result({
      callId,
      status,
      ...outcome,
    });
  }
}
