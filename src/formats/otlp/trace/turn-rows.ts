import type { Builder } from "../../../builder/builder.ts";
import { ABSENT, type Cell, isMissing, type MissingReason } from "../../../model/cell.ts";
import type { TurnEnd } from "../../../model/facts.ts";
import type { SpanNote } from "../notes.ts";
import { type Invocation, stepsOf } from "./invocations.ts";
import { type InvocationPlace, sessionAt } from "./places.ts";
import { callsTools } from "./responses.ts";
import type { Trace } from "./trace.ts";

/** A capture may begin at any turn of a conversation. */
const ANY_NUMBER = 2 ** 30;

const STOPS_SHORT: MissingReason = {
  cause: "blind-spot",
  detail: "the turn stops on a tool call or a failed request, and no span says why",
};
const NO_REASON: MissingReason = {
  cause: "absent",
  detail: "neither the agent's span nor its last response says how the turn ended",
  fix: "Record the finish reason of each response.",
};
const MAY_BE_NESTED: MissingReason = {
  cause: "lost",
  detail: "an agent whose parent is missing may have run within another's turn",
};

const CUT_SHORT = new Set<unknown>(["limit", "blocked", "error"]);

/** An agent that hands its work on to others, and takes no further step, ends as the last of them does. */
function lastToWork(invocation: Invocation): Invocation {
  for (let last = invocation; ; ) {
    const next = last.children.findLast(({ spawnedBy }) => !spawnedBy);
    if (!next || (next.span?.start ?? 0) < (stepsOf(last).at(-1)?.span.start ?? 0)) return last;
    last = next;
  }
}

/** How an invocation ended. That its span has no error does not show that it completed. */
function endOf(whole: SpanNote, invocation: Invocation): Cell<TurnEnd> | undefined {
  const { failed, finish } = whole;
  if (failed === undefined || isMissing(failed)) return failed;
  if (failed) return whole.stopped === "cancelled" ? "interrupted" : "error";
  const inner = lastToWork(invocation);
  const last = stepsOf(inner).at(-1);
  // Some frameworks write `stop` for an agent whatever its last response said.
  const isCutShort = finish === "completed" && CUT_SHORT.has(last?.span.finish);
  if (finish && whole.role === "agent" && !isCutShort)
    return finish === "tools" ? STOPS_SHORT : finish;

  if (!last) return whole.succeeded ? "completed" : NO_REASON;
  const { span } = last;
  const run = inner.executions.findLast(({ tool }) => tool.kind !== "hosted");
  const goesOn = !last.isLoop && (run?.span.start ?? 0) > (span.start ?? Infinity);
  if (span.finish === "tools" || span.failed === true) return STOPS_SHORT;
  if (span.finish && span.finish !== "completed") return span.finish;
  if (goesOn || callsTools(last)) return STOPS_SHORT;
  return span.finish ?? (whole.succeeded ? "completed" : NO_REASON);
}

/** The span that lasts as long as the invocation. One that never came leaves its turn open. */
function wholeSpan(
  { span, spawnedBy, beside }: Invocation,
  { roots }: Trace,
): SpanNote | undefined {
  if (beside) return beside;
  // A log record is no span.
  const [first, ...others] = roots
    .map((root) => root.span)
    .filter((root) => root.start !== undefined || !root.unread);
  if (span || spawnedBy || !first || others.length === 0) return span ?? spawnedBy?.span ?? first;
  const end = others.reduce((latest, root) => Math.max(latest, root.end ?? 0), first.end ?? 0);
  return { ...first, end: end || undefined, failed: undefined };
}

/** Each request repeats the conversation's prompts, so their count shows a turn that is missing. */
export function numberTurn(
  invocation: Invocation,
  { session, shared }: InvocationPlace,
  out: Builder<never>,
) {
  if (!shared) return;
  const inputs = stepsOf(invocation).map(({ span }) => span.input);
  // Without its requests, a turn may have had any of the prompts.
  const isKnown = inputs.length > 0 && inputs.every((input) => input?.kept === true);
  const first = isKnown ? (inputs[0]?.answeredPrompts ?? 0) + 1 : 1;
  const last = isKnown
    ? inputs.reduce((most, input) => Math.max(most, input?.prompts ?? 0), 0)
    : ANY_NUMBER;
  out.numbering(session, ANY_NUMBER).cover(first, last, session);
}

/** The turn that an invocation is, with its prompt. */
export function addTurn(
  invocation: Invocation,
  place: InvocationPlace,
  trace: Trace,
  out: Builder<never>,
) {
  const { turn, shared, mayBeNested } = place;
  if (!place.opensTurn || typeof turn !== "string") return;
  const steps = stepsOf(invocation);
  const whole = wholeSpan(invocation, trace);
  const start = (whole ?? steps[0]?.span ?? invocation.executions[0]?.span)?.start;
  const session = sessionAt(place, turn, start, out);
  session.startTurn();

  const inputs = [steps[0]?.span.input, invocation.span?.input];
  const input = inputs.find((given) => typeof given?.prompt === "number") ?? inputs[0] ?? inputs[1];
  const { prompt, promptText, systemSize, historySize } = input ?? {};
  if (systemSize) session.message("system", { key: "system", turn: null, size: systemSize });
  // In a conversation, the history is the earlier turns, which have their own rows.
  if (historySize && !shared) {
    session.message("context", { key: "history", turn: null, size: historySize });
  }
  if (mayBeNested) session.message("context", { key: turn, turn: null, size: prompt });
  else session.prompt({ key: turn, size: prompt, text: promptText });

  if (whole?.failed === true) session.error({ error: whole.error });
  if (mayBeNested) session.endTurn(MAY_BE_NESTED, { time: MAY_BE_NESTED });
  else if (whole) session.endTurn(endOf(whole, invocation), { time: whole.end ?? ABSENT });
}
