import {
  both,
  isUnknown,
  lacksFor,
  type Truth,
  type UnknownCell,
  unknownAmong,
  unknownOf,
  type Value,
} from "../evidence/unknown.ts";
import { addTo, remembered } from "../model/collections.ts";
import { SAME_RESULT } from "../model/facts.ts";
import type { EditBetween } from "./last-edit.ts";
import type { ToolCallRow } from "./rows.ts";
import { isLater, type Scope } from "./scope.ts";

const STUB = { cause: "cut", detail: "a result only refers to an earlier one" } as const;

/** Whether two fingerprints stand for different values. A cut one may still prove that. */
function differ(a: Value<number>, b: Value<number>): Truth {
  if (!isUnknown(a) && !isUnknown(b)) return a !== b;
  const keptA = isUnknown(a) ? a.kept : undefined;
  const keptB = isUnknown(b) ? b.kept : undefined;
  if (keptA !== undefined && keptB !== undefined && keptA !== keptB) return true;
  return unknownOf(a, b) ?? false;
}

/** Whether a cut result kept more than the whole of another, which proves that they differ. */
function outgrows(cut: ToolCallRow, whole: ToolCallRow): boolean {
  const { result } = cut;
  const size = typeof whole.result === "number" ? whole.resultSize : null;
  return isUnknown(result) && typeof size === "number" && (result.atLeast ?? 0) > size;
}

/**
 * Results are compared with their exit codes. A result that lacks its code cannot be compared,
 * unless it is an error.
 */
function lackOfExitCode(a: ToolCallRow, b: ToolCallRow): UnknownCell | undefined {
  const lack = unknownOf(a.status !== "error" && a.exitCode, b.status !== "error" && b.exitCode);
  if (!lacksFor(lack, "absent")) return undefined;
  const alike = isUnknown(a.exitCode) && isUnknown(b.exitCode);
  return alike && differ(a.result, b.result) === true ? undefined : lack;
}

function resultChanged(call: ToolCallRow, before: ToolCallRow): Truth {
  if (call.result === SAME_RESULT) return false;
  if (outgrows(call, before) || outgrows(before, call)) return true;
  return lackOfExitCode(call, before) ?? differ(call.result, before.result);
}

function doubtRepeat(call: ToolCallRow, unknown: UnknownCell): void {
  call.repeat = unknown;
  call.resultChanged = unknown;
  call.repeatedFailure = both(call.failed, unknown);
  call.editSincePrevious = unknown;
}

function compareInTurn(group: readonly ToolCallRow[], scope: Scope, editBetween: EditBetween) {
  const disorder = unknownAmong(
    group.map((call, index) => {
      const before = index > 0 && group[index - 1];
      return before && isLater(call.order, before.order, "event-order", scope.ledger, call);
    }),
  );
  const lost = scope.lost("toolCalls");
  let previous: ToolCallRow | undefined;
  let lastWhole: ToolCallRow | undefined;
  for (const call of group) {
    if (previous && lastWhole) {
      call.repeat = true;
      call.resultChanged = resultChanged(call, lastWhole);
      // If a call between these two was lost, a different result still proves a change, but an
      // equal one proves nothing.
      call.resultChanged ||= lost ?? false;
      call.repeatedFailure = both(both(call.failed, previous.failed), lost ?? true);
      call.editSincePrevious = disorder ?? lost ?? editBetween(previous, call);
    }
    // A first result that says "the same as last time" holds nothing to compare with.
    if (call.result === SAME_RESULT && !previous) {
      call.result = scope.ledger.unknown("tool-result", STUB, call);
    }
    if (call.result !== SAME_RESULT) lastWhole = call;
    previous = call;
  }
  // The order does not matter between two calls, or among calls that all ended alike.
  const repeats = group.slice(1);
  if (!disorder || repeats.length < 2) return;
  const anyChanged = repeats.some((call) => call.resultChanged !== false);
  const mixed = group.some(({ failed }) => isUnknown(failed) || failed !== group[0]?.failed);
  for (const call of repeats) {
    if (anyChanged) call.resultChanged = disorder;
    if (mixed) call.repeatedFailure = disorder;
  }
}

function doubtAdjacency(group: readonly ToolCallRow[], between: UnknownCell): void {
  for (const call of group.slice(1)) {
    call.resultChanged ||= between;
    call.repeatedFailure = both(call.failed, between);
    call.editSincePrevious = between;
  }
}

/** What is known of the earlier calls to one tool. */
interface EarlierCalls {
  groups: Map<number, ToolCallRow[]>;
  /** Set once a call's arguments are unknown, since that call could equal any other. */
  anything: UnknownCell | undefined;
  /** Calls whose arguments were cut could equal any whole one, or one that was cut alike. */
  cuts: Set<number> | undefined;
  cut: UnknownCell | undefined;
}

const noHistory = (): EarlierCalls => ({
  groups: new Map(),
  anything: undefined,
  cuts: undefined,
  cut: undefined,
});

function mightRepeat(call: ToolCallRow, history: EarlierCalls): UnknownCell | undefined {
  const args = call.arguments;
  if (!isUnknown(args)) return unknownOf(history.anything, history.cut);
  const others = history.groups.size > 0 || history.anything !== undefined;
  const alike = args.kept === undefined ? history.cut !== undefined : history.cuts?.has(args.kept);
  return others || alike ? unknownOf(args, history.anything) : undefined;
}

function remember(call: ToolCallRow, history: EarlierCalls): void {
  const args = call.arguments;
  if (args === null) return;
  if (typeof args === "number") addTo(history.groups, args, call);
  else if (args.kept === undefined) history.anything ??= args;
  else {
    history.cuts ??= new Set();
    history.cuts.add(args.kept);
    history.cut ??= args;
  }
}

/** Finds the calls of one session that repeat an earlier one, and compares their outcomes. */
export function markRepeats(calls: readonly ToolCallRow[], scope: Scope, editBetween: EditBetween) {
  const earlier = calls[0] && scope.earlier(calls[0]);
  if (calls.length < 2 && !earlier) return;
  const histories = new Map<string, EarlierCalls>();
  let unnamed: UnknownCell | undefined;
  calls.forEach((call, index) => {
    const { tool } = call;
    let unsure = unnamed ?? earlier;
    if (typeof tool === "string") {
      const history = remembered(histories, tool, noHistory);
      unsure ??= mightRepeat(call, history);
      remember(call, history);
    } else if (tool) {
      unnamed ??= tool;
      if (index > 0) unsure = tool;
    }
    if (unsure) doubtRepeat(call, unsure);
  });
  histories.forEach(({ groups, anything, cut }) => {
    // An unknown call may have come between two known ones, which are then not adjacent.
    const between = unknownOf(unknownOf(unnamed, anything), cut);
    groups.forEach((group) => {
      if (group.length < 2) return;
      compareInTurn(group, scope, editBetween);
      if (between) doubtAdjacency(group, between);
    });
  });
}
