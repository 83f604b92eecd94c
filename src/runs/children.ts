import type { LossFacts, Position } from "../model/facts.ts";
import { callFinder } from "./join.ts";
import type { JoinedCall, Session } from "./run.ts";
import { addLoss } from "./session.ts";
import type { StoredSession } from "./store.ts";

const didSpawn = ({ effect, outcome }: JoinedCall) =>
  outcome.spawned !== undefined || (effect === "spawn" && outcome.status === "ok");

/** A call with no name and no result may be any call. */
const mayHaveSpawned = ({ tool, joined, effect, outcome, maySpawn }: JoinedCall) =>
  maySpawn ||
  (typeof tool !== "string" && joined === false) ||
  (effect === "spawn" && (outcome.madeUp || typeof outcome.status !== "string"));

type AbsentChild = (parent: Session, id: string, at: Position) => Session;

const MAYBE_ABSENT: LossFacts = {
  cause: "lost",
  evidence: "child-sessions",
  detail: "a call may have started a subagent whose log is absent",
  tables: ["sessions"],
};

/**
 * Ties a session's subagents to the calls that started them. Where neither names the other, only
 * their numbers are compared: three such calls and two such subagents show that one log is absent.
 */
function matchChildren(parent: Session, children: readonly Session[], absentChild: AbsentChild) {
  const findCall = callFinder(parent.calls);
  const byId = new Map(children.map((child) => [child.id, child]));
  for (const child of children) child.spawnedBy = findCall(child.facts.spawnCall);

  const absent: Session[] = [];
  for (const call of parent.calls) {
    const { spawned } = call.outcome;
    if (typeof spawned !== "string") continue;
    let child = byId.get(spawned);
    if (!child) {
      child = absentChild(parent, spawned, call);
      byId.set(spawned, child);
      absent.push(child);
    }
    child.spawnedBy ??= call;
  }

  const claimed = new Set(children.map((child) => child.spawnedBy));
  const unclaimed = parent.calls.filter(
    (call) => !claimed.has(call) && typeof call.outcome.spawned !== "string",
  );
  const started = unclaimed.filter(didSpawn);
  const spare = children.filter(
    ({ spawnedBy, facts }) => !spawnedBy && facts.spawnCall !== null,
  ).length;
  const undecided = unclaimed.filter((call) => !didSpawn(call) && mayHaveSpawned(call));
  for (const call of undecided.slice(Math.max(0, spare - started.length))) {
    addLoss(parent, call, MAYBE_ABSENT);
  }
  const surplus = spare > started.length;
  return { parent, absent, childless: started.slice(spare), spare, surplus };
}

/** Links all of a run's children, and returns those that were started but whose logs are absent. */
export function linkChildren(
  sessions: readonly Session[],
  children: ReadonlyMap<unknown, readonly Session[]>,
  absentChild: AbsentChild,
): Session[] {
  const matches = sessions.map((one) =>
    matchChildren(one, children.get(one.id) ?? [], absentChild),
  );
  // A child that no call of its parent accounts for may be the one that another session lacks.
  const misplaced = matches.some(({ surplus }) => surplus);
  return matches.flatMap(({ parent, absent, childless, spare }) => {
    for (const call of childless) {
      if (misplaced) {
        addLoss(parent, call, MAYBE_ABSENT);
        continue;
      }
      const child = absentChild(parent, `${parent.id}/${call.key}`, call);
      // With other children about, there is no telling which call's child is the absent one.
      if (spare === 0) child.spawnedBy = call;
      absent.push(child);
    }
    return absent;
  });
}

/** A session that names no parent is the child of the one whose call says that it started it. */
export function adoptNamedChildren(sessions: Map<string, StoredSession>): void {
  const parents = [...sessions.values()].filter(({ spawns }) => spawns.size > 0);
  for (const { id, spawns } of parents.sort((a, b) => (a.id < b.id ? -1 : 1))) {
    for (const spawned of spawns) {
      const child = sessions.get(spawned);
      if (!child || spawned === id || typeof child.facts.parent === "string") continue;
      sessions.set(child.id, { ...child, facts: { ...child.facts, parent: id } });
    }
  }
}
