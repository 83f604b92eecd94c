import type { Ledger } from "../evidence/ledger.ts";
import {
  both,
  either,
  equals,
  isUnknown,
  lacksFor,
  not,
  type Truth,
  type Value,
} from "../evidence/unknown.ts";
import { type Cell, isMissing, type MissingReason } from "../model/cell.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { Effect } from "../model/facts.ts";
import type { JoinedCall } from "../runs/run.ts";
import type { ModelCallRow, ToolCallRow } from "./rows.ts";
import type { Scope } from "./scope.ts";

const MADE_UP: MissingReason = { cause: "made-up" };
const NO_SUCH_RESPONSE: MissingReason = {
  cause: "lost",
  detail: "a call names a response that is not there",
};
const UNSEEN_EFFECTS: MissingReason = {
  cause: "blind-spot",
  detail: "a command ran, and the log cannot see what it changed",
};

/** The number of each step, by the key of its model call. */
type Steps = ReadonlyMap<string, number | null>;

const isCut = (cell: unknown) =>
  isMissing(cell) && (cell.cause === "cut" || cell.cause === "capped");

function effectOf(call: JoinedCall, { ledger }: Scope): Value<Effect> {
  const effect = call.effect ?? (call.outcome.spawned === undefined ? undefined : "spawn");
  const hint = typeof call.tool === "string" ? call.tool : undefined;
  return ledger.take("edit-markers", effect ?? { cause: "undeclared", hint }, call);
}

/** Why a call has no true result, if it is known to have none. */
function whyUnanswered(call: JoinedCall, scope: Scope): MissingReason | undefined {
  if (call.outcome.madeUp) return MADE_UP;
  return call.joined === false ? scope.unended(call.turn) : undefined;
}

function mayHaveExitCode({ effect, tool, outcome }: JoinedCall, finished: Truth): boolean {
  if (outcome.spawned !== undefined && isMissing(outcome.exitCode)) return effect === "command";
  if (effect === "command" || outcome.exitCode !== undefined) return true;
  if (effect) return false;
  // Of a tool that nobody described, only its result shows whether it is a command.
  if (isUnknown(finished)) return true;
  return typeof tool !== "string" && (!finished || outcome.status !== "ok");
}

/** Where a scheme has no exit codes, or a tool is not known to, the status says whether a call failed. */
function exitedBadly(exitCode: Value<number>, ledger: Ledger): Truth {
  if (exitCode === null || lacksFor(exitCode, "undeclared")) return false;
  if (isUnknown(exitCode) && ledger.isNever("exit-code")) return false;
  return not(equals(exitCode, 0));
}

function isUnseenCommand(effect: Value<Effect>, effectsSeen: Value<true>, ledger: Ledger): Truth {
  if (isUnknown(effect)) return effect;
  if (ledger.isOff("command-effects")) return both(effect === "command", equals(effectsSeen, true));
  return isUnknown(effectsSeen);
}

function stepOf({ response }: JoinedCall, steps: Steps): Cell<number> | undefined {
  if (typeof response !== "string") return response;
  const step = steps.get(response);
  return step === undefined && response ? NO_SUCH_RESPONSE : step;
}

function toolCallRow(call: JoinedCall, scope: Scope, steps: Steps, denied: boolean): ToolCallRow {
  const { ledger } = scope;
  const { outcome } = call;
  const event = scope.event(call, true);
  const joined = call.joined === false ? false : ledger.take("call-result-link", call.joined, call);
  const unanswered = whyUnanswered(call, scope);
  const ended: Truth = isUnknown(joined) ? joined : !unanswered;
  const finished = joined === false ? (scope.lostResults ?? false) : ended;
  /** A cell of the result, which is only as good as the join. */
  const ofResult = <T>(evidence: EvidenceId, cell: Cell<T> | undefined, counts = true): Value<T> =>
    isUnknown(joined) ? joined : ledger.enter(evidence, unanswered ?? cell, outcome, counts);

  const isCommand = call.effect === "command";
  const status = ofResult("tool-status", outcome.status);
  const exitCode = mayHaveExitCode(call, finished)
    ? ofResult("exit-code", denied ? (outcome.exitCode ?? null) : outcome.exitCode)
    : null;
  const result = ofResult("tool-result", outcome.result);
  const kept = typeof result === "number" || (isCut(outcome.result) && !isUnknown(joined));
  const resultKept = kept ? ofResult<true>("tool-result", true, false) : (result as Value<never>);
  const effect = effectOf(call, scope);
  const effectsSeen = isCommand
    ? ledger.take("command-effects", outcome.effectsSeen ?? UNSEEN_EFFECTS, call)
    : null;

  return {
    key: event.key,
    file: event.file,
    line: event.line,
    session: event.session,
    subagent: event.subagent,
    root: event.root,
    order: event.order,
    time: event.time,
    turn: event.turn,
    resultAt: outcome,
    argumentMatches: call.argumentMatches,
    id: typeof call.id === "string" ? call.id : null,
    tool: ledger.take("tool-name", call.tool, call),
    arguments: ledger.take("tool-arguments", call.arguments, call),
    step: ledger.take("invocation-link", stepOf(call, steps), call),
    finished,
    status,
    exitCode,
    failed: either(equals(status, "error"), exitedBadly(exitCode, ledger)),
    error: finished === true && outcome.error ? outcome.error : null,
    result,
    resultKept,
    resultSize:
      resultKept === true ? ofResult("tool-result", outcome.resultSize, false) : resultKept,
    seconds: isUnknown(joined)
      ? joined
      : scope.seconds(event.time, unanswered ?? outcome.endTime, call),
    effect,
    effectsSeen,
    edited: isUnknown(effect) ? effect : both(effect === "edit", equals(status, "ok")),
    unseenCommand: isUnseenCommand(effect, effectsSeen, ledger),
    repeat: false,
    resultChanged: false,
    repeatedFailure: false,
    editSincePrevious: false,
    afterLastEdit: false,
    argumentText: ledger.isOff("tool-arguments") ? null : (call.argumentText ?? null),
    resultText: resultKept === true && outcome.resultText ? outcome.resultText : null,
  };
}

/** One row for each of the session's calls, in the same order. */
export function toolCallRows(
  scope: Scope,
  modelCalls: readonly ModelCallRow[],
  findCall: (id: unknown) => JoinedCall | undefined,
): ToolCallRow[] {
  const steps = new Map<string, number | null>();
  modelCalls.forEach(({ key, step }) => {
    steps.set(key, step);
  });
  const { calls, approvals } = scope.session;
  // A command that was denied never ran, and so has no exit code to lack.
  const denied = new Set(
    approvals.filter(({ decision }) => decision === "denied").map(({ callId }) => findCall(callId)),
  );
  return calls.map((call) => toolCallRow(call, scope, steps, denied.size > 0 && denied.has(call)));
}
