import { type Cell, type Hole, isHole } from "../../../model/cell.ts";
import type { TurnEnd } from "../../../model/facts.ts";
import type { Output } from "../../format.ts";
import type { Input, SpanNote } from "../notes.ts";
import { type Invocation, stepsOf } from "./invocations.ts";
import type { Place } from "./places.ts";
import type { Trace } from "./trace.ts";

const NO_REASON: Hole = {
  cause: "blind-spot",
  detail: "the turn stops on a tool call or a failed request, and no span says why",
};

const MAY_BE_NESTED: Hole = {
  cause: "lost",
  detail: "an agent whose parent is missing may have run within another's turn",
};

function endOf(whole: SpanNote, last: SpanNote | undefined): Cell<TurnEnd> | undefined {
  if (whole.failed === undefined || isHole(whole.failed)) return whole.failed;
  if (whole.failed) return "error";
  if (whole.finish === "tools" || (!whole.finish && last?.failed)) return NO_REASON;
  const finish = whole.finish ?? last?.finish;
  return finish === "limit" || finish === "blocked" ? finish : "completed";
}

/** The span that lasts as long as the invocation. One that never came leaves its turn open. */
function wholeSpan({ span, spawnedBy }: Invocation, { roots }: Trace): SpanNote | undefined {
  const [first, ...others] = roots.map((root) => root.span);
  if (span || spawnedBy || !first || others.length === 0) return span ?? spawnedBy?.span ?? first;
  const end = others.reduce((latest, root) => Math.max(latest, root.end ?? 0), first.end ?? 0);
  return { ...first, end: end || undefined, failed: undefined };
}

function addMessages(
  input: Input | undefined,
  placed: { order?: number; time?: number; turn: string },
  { session, shared, mayBeNested }: Place,
  out: Output<never>,
): void {
  const { prompt, promptText, systemSize, historySize } = input ?? {};
  const { order, time } = placed;
  const add = (key: string, role: "system" | "context" | "user", size?: Cell<number>) => {
    const text = role === "user" ? promptText : undefined;
    const turn = role === "user" ? placed.turn : null;
    out.add("messages", session, key, { order, time, turn, role, size, text });
  };
  if (systemSize) add("system", "system", systemSize);
  // In a conversation, the history is the earlier turns, which have their own rows.
  if (historySize && !shared) add("history", "context", historySize);
  add(placed.turn, mayBeNested ? "context" : "user", prompt);
}

/** The turn that an invocation is, with its prompt. */
export function addTurn(invocation: Invocation, place: Place, trace: Trace, out: Output<never>) {
  const { session, turn } = place;
  if (!place.opensTurn || typeof turn !== "string") return;
  const steps = stepsOf(invocation);
  const whole = wholeSpan(invocation, trace);
  const start = (whole ?? steps[0]?.span ?? invocation.executions[0]?.span)?.start;
  const placed = { order: start, time: start, turn };
  out.cite(invocation);
  out.add("turns", session, turn, {
    order: start,
    time: start,
    closed: whole ? true : undefined,
    end: place.mayBeNested ? MAY_BE_NESTED : whole && endOf(whole, steps.at(-1)?.span),
    endTime: place.mayBeNested ? MAY_BE_NESTED : whole?.end,
  });
  if (whole?.failed === true) out.add("errors", session, turn, { ...placed, error: whole.error });

  const inputs = [steps[0]?.span.input, invocation.span?.input];
  const input = inputs.find((given) => typeof given?.prompt === "number") ?? inputs[0] ?? inputs[1];
  addMessages(input, placed, place, out);
}
