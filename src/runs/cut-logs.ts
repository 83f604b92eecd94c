// A log that stops midway looks like one that is still being written. Only the log of its parent, or
// of a subagent, can show that the session went on, and so that the rest is missing.

import { addTo, groupBy } from "../model/collections.ts";
import { isStep, LOSABLE_TABLES, type LossFacts } from "../model/facts.ts";
import { neverRecords } from "../model/scheme.ts";
import type { JoinedCall, Run, Session } from "./run.ts";
import { addLoss } from "./session.ts";

/** A subagent in the background may begin some time after its call has returned. */
const LONGEST_START_MS = 60_000;

const CHILD_CUT: LossFacts = {
  cause: "absent",
  evidence: "child-sessions",
  detail: "a subagent's log stops in the middle of its work, though its parent has its result",
  fix: "Audit the whole of each log. If the agent is still at work, audit again later.",
  tables: LOSABLE_TABLES,
};

const PARENT_CUT: LossFacts = {
  ...CHILD_CUT,
  evidence: "capture-boundaries",
  detail: "a log stops before the call that started one of its subagents",
};

/** Side calls are left out, as another file may hold them. */
const timesOf = ({ turns, modelCalls, calls }: Session) =>
  [...turns, ...modelCalls.filter(isStep), ...calls]
    .map(({ time }) => time)
    .filter((time) => typeof time === "number");

/** Whether its last turn is open, or it has fewer turns than the tasks that it was given. */
function isUnended({ open, absent, facts, turns }: Session, calls: readonly JoinedCall[]): boolean {
  if (turns.length === 0) return open || (facts.background === true && !absent);
  return open || turns.length < calls.filter(({ effect }) => effect === "spawn").length;
}

/** Its last turn is open, or was until the agent shut down. */
function stopsInTurn({ open, turns }: Session): boolean {
  const end = turns.at(-1)?.end;
  return open || (typeof end === "object" && end?.cause === "interrupted");
}

/** A call that failed may have killed its subagent, whose log then rightly stops. */
const returned = ({ joined, outcome }: JoinedCall) =>
  joined !== false && outcome.status !== "error" && !outcome.madeUp;

/**
 * Whether it worked on after a result, as one does that was resumed or sent to the background. If it
 * only began long after, its clock may be ahead.
 */
const outlived = (times: readonly number[], result: unknown) =>
  typeof result === "number" &&
  times.some((time) => time > result) &&
  times.some((time) => time <= result + LONGEST_START_MS);

/** Where no turn's end is ever recorded, every session seems to stop midway. */
const recordsEnds = ({ scheme, turns }: Session) =>
  !neverRecords(scheme, "end-reason") || turns.some(({ endTime }) => endTime !== undefined);

/** The calls for subagents that returned, by the subagent's id if it is known. */
function returnedCalls(parent: Session, children: readonly Session[]) {
  const claimed = new Map(children.map(({ spawnedBy, id }) => [spawnedBy, id]));
  const calls = new Map<string | undefined, JoinedCall[]>();
  for (const call of parent.calls.filter(returned)) {
    const { spawned } = call.outcome;
    const child = typeof spawned === "string" ? spawned : claimed.get(call);
    const spawns = spawned || call.effect === "spawn" || call.maySpawn;
    if (child !== undefined || spawns) addTo(calls, child, call);
  }
  return calls;
}

const endsOf = (calls: readonly JoinedCall[] = []) => calls.map(({ outcome }) => outcome.endTime);

/** When the calls that name no subagent returned, unless those that completed account for them all. */
function unexplainedEnds(children: readonly Session[], calls: readonly JoinedCall[] = []) {
  const [from, until] = [Number(calls[0]?.time), Math.max(...endsOf(calls).map(Number))];
  const completed = children.filter(({ spawnedBy, turns }) => {
    const { end, endTime } = turns.at(-1) ?? {};
    return !spawnedBy && end === "completed" && Number(endTime) >= from && Number(endTime) <= until;
  });
  return calls.length > completed.length ? endsOf(calls) : [];
}

const childrenOf = (parent: Session, own: readonly Session[], strays: readonly Session[]) => [
  ...own,
  ...strays.filter((stray) => stray !== parent),
];

/** Finds the subagents that seem to be at work, though their parent has their results. */
function doubtChildren(parent: Session, own: readonly Session[], strays: readonly Session[]): void {
  const returns = returnedCalls(parent, own);
  const notices = groupBy(
    parent.messages.filter(({ finishedChild }) => finishedChild !== undefined),
    ({ finishedChild }) => finishedChild,
  );
  // A call or a result that is lost may have returned at any time.
  const lost = parent.losses.some(({ tables }) => tables?.includes("toolCalls") ?? true);
  // Most sessions hold no result, and to try each with every stray would take quadratic time.
  if (returns.size === 0 && notices.size === 0 && !lost) return;
  const children = childrenOf(parent, own, strays);
  const spare = unexplainedEnds(children, returns.get(undefined));
  for (const child of children) {
    const { id, spawnedBy, facts } = child;
    const calls = returns.get(id);
    if (!isUnended(child, calls ?? [])) continue;
    const seen = calls || spawnedBy ? endsOf(calls) : spare;
    const ends = lost && !calls ? [undefined] : seen;
    const results = [
      ...(notices.get(id) ?? []).map(({ time }) => time),
      ...(facts.background ? [] : ends),
    ];
    const times = timesOf(child);
    if (results.every((result) => outlived(times, result))) continue;
    child.open = false;
    addLoss(child, child.turns.at(-1) ?? facts, CHILD_CUT);
  }
}

/** It may be running any number of subagents. A call that lost its name is no sign of such a tool. */
const runsUnknownTool = ({ joined, tool, effect }: JoinedCall) =>
  joined !== true && typeof tool === "string" && typeof effect !== "string";

/** The subagents that no call names, if there are more than the calls that can have started them. */
function uncalledAmong(children: readonly Session[], parent: Session): Session[] {
  const uncalled = children.filter(
    ({ spawnedBy, facts }) => !spawnedBy && facts.spawnCall !== null,
  );
  if (uncalled.length === 0) return [];
  const claimed = new Set(children.map(({ spawnedBy }) => spawnedBy));
  const free = parent.calls.filter((call) => !claimed.has(call));
  if (free.some(runsUnknownTool)) return [];
  // The call for a subagent in the background returns at once.
  const mayWait = uncalled.some(({ facts }) => !facts.background);
  const spawns = free.filter(
    ({ effect, outcome, joined }) => (effect === "spawn" || outcome.spawned) && (joined || mayWait),
  );
  return uncalled.length > spawns.length ? uncalled : [];
}

/** Finds a subagent that no call can have started, and that began outside its parent's log. */
function doubtParent(parent: Session, children: readonly Session[]): void {
  const uncalled = uncalledAmong(children, parent);
  const times = uncalled.length > 0 ? timesOf(parent) : [];
  const isWithin = (began: number) =>
    times.some((time) => time <= began) && times.some((time) => time >= began);
  const late = uncalled.find((child) => !timesOf(child).slice(0, 1).every(isWithin));
  if (late) addLoss(parent, late.facts, PARENT_CUT);
}

/** Holds each parent's log against those of its subagents, and marks the ones that were cut short. */
export function doubtCutLogs(sessions: Run["sessions"]): void {
  const [root, ...others] = sessions;
  const byParent = groupBy(others, ({ facts }) => facts.parent);
  // A subagent that names no parent is given to the root, and may be any other's.
  const strays = uncalledAmong(byParent.get(root.id) ?? [], root);
  for (const parent of sessions.filter(({ absent }) => !absent)) {
    const own = byParent.get(parent.id) ?? [];
    const mayBeOwn = parent === root ? [] : strays;
    if (own.length === 0 && mayBeOwn.length === 0) continue;
    if (recordsEnds(parent)) doubtChildren(parent, own, mayBeOwn);
    // Between turns, a user or the agent itself may start a subagent with no call.
    if (stopsInTurn(parent)) doubtParent(parent, childrenOf(parent, own, mayBeOwn));
  }
}
