import type { Ledger } from "../evidence/ledger.ts";
import { isUnknown, plus, type UnknownCell, unknownOf } from "../evidence/unknown.ts";
import { ABSENT, type Cell, type MissingReason, PENDING } from "../model/cell.ts";
import type { PriceList } from "../prices/rates.ts";
import { callFinder } from "../runs/join.ts";
import type { Session } from "../runs/run.ts";
import { type CallFinder, editRows } from "./edits.ts";
import { messageRows } from "./messages.ts";
import { modelCallRows } from "./model-calls.ts";
import type { ModelCallRow, SessionRow, SessionRows, Sums, ToolCallRow, TurnRow } from "./rows.ts";
import type { Scope } from "./scope.ts";
import { toolCallRows } from "./tool-calls.ts";

function addUsage(sums: Sums, { input, output, usd }: Sums): Sums {
  sums.input = plus(sums.input, input);
  sums.output = plus(sums.output, output);
  sums.usd = plus(sums.usd, usd);
  return sums;
}

const allOf = (value: Sums["usd"]): Sums => ({ input: value, output: value, usd: value });

/** What some model calls used. `more` says why there may have been others. */
function sumsOf(calls: readonly ModelCallRow[], more: UnknownCell | undefined): Sums {
  const sums = calls.reduce(addUsage, allOf(0));
  return more ? addUsage(sums, allOf(more)) : sums;
}

function turnRows(scope: Scope, modelCalls: readonly ModelCallRow[]): TurnRow[] {
  const { ledger, session } = scope;
  if (ledger.isOff("turn-boundaries")) return [];
  let strays = scope.lost("modelCalls");
  const calls = session.turns.map((): ModelCallRow[] => []);
  modelCalls.forEach((call) => {
    if (typeof call.turn === "number") calls[call.turn - 1]?.push(call);
    else strays = unknownOf(strays, call.turn);
  });

  // After a lost start, one turn may hold the work of two, so its sums bound nothing.
  const merged = scope.lost("turns");

  return session.turns.map((turn, index) => {
    const event = scope.event(turn, false, turn.key);
    const unended = turn.closed ? undefined : scope.unended(turn.key);
    const open = unended === PENDING;
    const { input, output, usd } = merged ? allOf(merged) : sumsOf(calls[index] ?? [], strays);
    event.turn = index + 1;
    return {
      input,
      output,
      usd,
      ...event,
      ending: open ? (merged ?? "open") : ledger.take("end-reason", turn.end ?? unended, turn),
      seconds: scope.seconds(event.time, unended ?? turn.endTime, turn),
    };
  });
}

const ABSENT_CHILD: MissingReason = { cause: "lost", detail: "the log of a subagent is absent" };
const EARLY_SHUTDOWN: MissingReason = {
  cause: "lost",
  detail: "the totals of the last shutdown leave out some work, which may have followed it",
};
const NO_SHUTDOWN: MissingReason = {
  ...PENDING,
  detail: "the agent was killed, or is still running",
};

/**
 * Evidence that is a kind of event and not a field, so that no record can lack it. A session has it
 * if its scheme does.
 */
const KINDS_OF_EVENT = [
  "turn-boundaries",
  "capture-boundaries",
  "request-attempts",
  "compaction-markers",
] as const;

/** The tables of one session, but for the columns that need the whole run. */
export function sessionTables(scope: Scope, prices: PriceList): SessionRows {
  const { ledger, session } = scope;
  const modelCalls = modelCallRows(scope, prices);
  const findJoined = callFinder(session.calls);
  const toolCalls = toolCallRows(scope, modelCalls, findJoined);
  let rowOf: Map<unknown, ToolCallRow | undefined> | undefined;
  const findCall: CallFinder = (id) => {
    const call = findJoined(id);
    if (!call) return undefined;
    rowOf ??= new Map(session.calls.map((joined, index) => [joined, toolCalls[index]]));
    return rowOf.get(call);
  };
  const compactions = (ledger.isOff("compaction-markers") ? [] : session.compactions).map(
    (row) => ({
      ...scope.event(row),
      trigger: row.trigger ?? null,
      tokensBefore: ledger.part("input-tokens", row.tokensBefore ?? null, row),
      tokensAfter: ledger.part("input-tokens", row.tokensAfter ?? null, row),
    }),
  );
  return {
    turns: turnRows(scope, modelCalls),
    modelCalls,
    toolCalls,
    compactions,
    edits: editRows(scope, toolCalls, findCall),
    messages: messageRows(scope, { modelCalls, toolCalls, compactions }, findCall),
    approvals: session.approvals.map((row) => ({
      ...scope.event(row),
      tool: findCall(row.callId)?.tool ?? ledger.part<string>("tool-name", undefined, row),
      decision: ledger.take("approval-decision", row.decision, row),
      decidedBy: ledger.part("approval-decision", row.decidedBy, row),
    })),
    readings: session.readings.map((row) => ({
      surface: ledger.part("prompt", row.surface, row),
      total: ledger.part("input-tokens", row.total, row),
      delta: ledger.part("prompt", row.delta, row),
      ...scope.event(row),
    })),
    errors: session.errors.map((row) => ({
      ...scope.event(row),
      error: row.error ?? null,
      outsideTurn: row.turn === null,
    })),
  };
}

function takeKindsOfEvent({ facts }: Session, ledger: Ledger): void {
  for (const evidence of KINDS_OF_EVENT) {
    if (evidence === "request-attempts" && facts.unseenAttempts) continue;
    ledger.take(evidence, ledger.omissionOf(evidence) === ABSENT ? true : undefined, facts);
  }
}

function spawnCallOf({ spawnedBy, facts }: Session): Cell<string> | undefined {
  if (spawnedBy) return typeof spawnedBy.id === "string" ? spawnedBy.id : spawnedBy.key;
  return typeof facts.spawnCall === "string" ? undefined : facts.spawnCall;
}

/** A shutdown does not count if the session was resumed after it. */
function shutdownOf(
  { facts, turns, modelCalls, calls }: Session,
  ledger: Ledger,
): Cell<boolean> | undefined {
  const { shutdownOrder = Infinity } = facts;
  const follows = ({ order }: { order?: unknown }) =>
    (typeof order === "number" ? order : Infinity) > shutdownOrder;
  const resumed = () => turns.some(follows) || modelCalls.some(follows) || calls.some(follows);
  const recorded = facts.shutdown === undefined || resumed() ? undefined : facts.shutdown;
  return recorded ?? (ledger.isNever("shutdown-marker") ? undefined : NO_SHUTDOWN);
}

export function sessionRow(scope: Scope, tables: SessionRows, earlyTotals = false): SessionRow {
  const { ledger, session, subagent } = scope;
  const { facts, spawnedBy } = session;
  const isChild = session.depth > 0;
  if (!session.absent) takeKindsOfEvent(session, ledger);
  const spawnCall = isChild ? ledger.take("spawn-link", spawnCallOf(session), facts) : null;
  const present = session.absent ? ABSENT_CHILD : true;
  const captured = isChild ? ledger.take("child-sessions", present, facts) : null;
  const parent = isChild ? String(facts.parent) : null;
  const shutdown = earlyTotals ? EARLY_SHUTDOWN : shutdownOf(session, ledger);
  const { input, output, usd } = sumsOf(tables.modelCalls, scope.lost("modelCalls"));
  return {
    file: facts.file,
    line: facts.line,
    session: session.id,
    subagent,
    root: scope.root,
    id: ledger.take("session-id", facts.anonymous ? undefined : session.id, facts),
    parent: isUnknown(subagent) ? subagent : parent,
    depth: isUnknown(subagent) ? subagent : session.depth,
    agent: facts.agent ?? null,
    spawnCall: spawnCall ?? (isUnknown(subagent) ? subagent : null),
    spawnTool:
      typeof spawnCall === "string" ? ledger.part("tool-name", spawnedBy?.tool, facts) : spawnCall,
    captured: captured ?? !session.absent,
    calls: plus(tables.toolCalls.length, scope.lost("toolCalls")),
    input,
    output,
    usd,
    shutdown: isChild ? null : ledger.take("shutdown-marker", shutdown, facts),
  };
}
