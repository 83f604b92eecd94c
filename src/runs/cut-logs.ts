// A log that stops midway looks like one that is still being written. Only the log of its parent, or
// of a subagent, can show that the session went on, and so that the rest is missing.

import { addTo, groupBy } from "../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../model/facts.ts";
import { neverRecords } from "../model/scheme.ts";
import type { JoinedCall, Session } from "./run.ts";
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

const timesOf = ({ turns, modelCalls, calls }: Session) =>
  [...turns, ...modelCalls, ...calls]
    .map(({ time }) => time)
    .filter((time) => typeof time === "number");

/** A subagent in the background may not even have begun its own first turn. */
const isUnended = ({ open, absent, facts, turns }: Session) =>
  open || (facts.background && !absent && turns.length === 0);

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

/** When each call for a subagent returned, by that subagent's id if it is known. */
function returnTimes(parent: Session, children: readonly Session[]) {
  const claimed = new Map(children.map(({ spawnedBy, id }) => [spawnedBy, id]));
  const times = new Map<string | undefined, unknown[]>();
  for (const call of parent.calls.filter(returned)) {
    const { spawned, endTime } = call.outcome;
    const child = typeof spawned === "string" ? spawned : claimed.get(call);
    if (child !== undefined || spawned || call.effect === "spawn") addTo(times, child, endTime);
  }
  return times;
}

/** Finds the subagents that seem to be at work, though their parent has their results. */
function doubtChildren(parent: Session, children: readonly Session[]): void {
  const returns = returnTimes(parent, children);
  const notices = groupBy(parent.messages, ({ finishedChild }) => finishedChild);
  // Results that name no subagent are held by number against the subagents that name no call.
  const unnamed = returns.get(undefined) ?? [];
  const completed = children.filter(
    ({ spawnedBy, turns }) => !spawnedBy && turns.at(-1)?.end === "completed",
  );
  const spare = unnamed.length > completed.length ? unnamed : [];
  // A call that is lost may have returned at any time.
  if (parent.losses.some(({ tables }) => tables?.includes("toolCalls") ?? true))
    spare.push(undefined);

  for (const child of children.filter(isUnended)) {
    const { id, spawnedBy, facts } = child;
    const results = [
      ...(notices.get(id) ?? []).map(({ time }) => time),
      ...(facts.background ? [] : (returns.get(id) ?? (spawnedBy ? [] : spare))),
    ];
    const times = timesOf(child);
    if (results.every((result) => outlived(times, result))) continue;
    child.open = false;
    addLoss(child, child.turns.at(-1) ?? facts, CHILD_CUT);
  }
}

/** Finds a subagent that began outside the time of its parent's log, and that no call can have started. */
function doubtParent(parent: Session, children: readonly Session[]): void {
  const uncalled = children.filter(
    ({ spawnedBy, facts }) => !spawnedBy && facts.spawnCall !== null,
  );
  if (uncalled.length === 0) return;
  const claimed = new Set(children.map(({ spawnedBy }) => spawnedBy));
  const free = parent.calls.filter((call) => !claimed.has(call));
  // A tool that is not known may be running any number of subagents.
  if (free.some(({ joined, effect }) => joined !== true && typeof effect !== "string")) return;
  const spawns = free.filter(({ effect, outcome }) => effect === "spawn" || outcome.spawned);
  if (uncalled.length <= spawns.length) return;
  const times = timesOf(parent);
  const isWithin = (began: number) =>
    times.some((time) => time <= began) && times.some((time) => time >= began);
  const late = uncalled.find((child) => !timesOf(child).slice(0, 1).every(isWithin));
  if (late) addLoss(parent, late.facts, PARENT_CUT);
}

/** Holds each parent's log against those of its subagents, and marks the ones that were cut short. */
export function doubtCutLogs(sessions: readonly Session[]): void {
  const byParent = groupBy(sessions.slice(1), ({ facts }) => facts.parent);
  for (const parent of sessions) {
    const children = byParent.get(parent.id);
    if (!children || parent.absent) continue;
    if (children.some(isUnended) && recordsEnds(parent)) doubtChildren(parent, children);
    // Between turns, a user or the agent itself may start a subagent with no call.
    if (parent.open) doubtParent(parent, children);
  }
}
