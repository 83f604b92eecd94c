import { addTo, groupBy } from "../model/collections.ts";
import type { LossFacts, Position } from "../model/facts.ts";
import { isStep, LOSABLE_TABLES } from "../model/facts.ts";
import { linkChildren } from "./children.ts";
import { doubtCutLogs } from "./cut-logs.ts";
import { unpackSession } from "./packing/batch.ts";
import type { Run, Session } from "./run.ts";
import type { RunContext } from "./session.ts";
import { addLoss, buildSession } from "./session.ts";
import type { StoredSession } from "./store.ts";
import { emptySession, rowsWithOrigin } from "./store.ts";

/** A session of a run, before its rows are unpacked. */
export interface Member {
  stored: StoredSession;
  depth: number;
}

const STRAY_PIECE: LossFacts = {
  cause: "lost",
  detail: "a log that does not name its session may be a piece of another run",
  fix: "Join the pieces of a file in their order, and audit the whole.",
  tables: LOSABLE_TABLES,
};

function placeholder(id: string, { file, line }: Position, like: Session["facts"]): StoredSession {
  const { scheme, producer, version } = like;
  return emptySession(id, 0, { file, line, scheme, producer, version });
}

/** The session with its rows unpacked, and its files sorted so that threads have no say. */
const withAllRows = (stored: StoredSession): StoredSession => ({
  ...unpackSession(stored),
  files: new Set([...stored.files].sort()),
});

/** A subagent that a fork inherited with the rest of its history. */
function isWholeCopy({ id, rows }: StoredSession, { owners }: RunContext): boolean {
  const copyable = owners.size > 0 ? rowsWithOrigin(rows) : [];
  return copyable.length > 0 && copyable.every(({ origin }) => (owners.get(origin) ?? id) !== id);
}

/**
 * A piece (a log that does not name its session) may belong to any other run, and so hold the rest
 * of one that is still open.
 */
export function doubtPieces({ sessions }: Run, onlyPieces: boolean): void {
  for (const session of sessions) {
    if (session.open || (session.facts.piece && !onlyPieces))
      addLoss(session, session.facts, STRAY_PIECE);
  }
}

const MAYBE_DOUBLE: LossFacts = {
  cause: "lost",
  evidence: "child-sessions",
  detail: "a subagent's log gives no id, so it may or may not be that of one which is named",
  tables: ["sessions"],
};

/** A subagent whose log gives no id may be a sibling that seems absent, so the two count once. */
function withoutDoubles(children: readonly Session[]): Session[] {
  const nameless = groupBy(
    children.filter(({ facts, absent }) => facts.anonymous && !absent),
    ({ facts }) => facts.parent,
  );
  return children.filter((child) => {
    const double = child.absent && nameless.get(String(child.facts.parent))?.pop();
    if (double) addLoss(double, child.facts, MAYBE_DOUBLE);
    return !double;
  });
}

export function buildRun(id: string, members: [Member, ...Member[]], context: RunContext): Run {
  members.sort((a, b) => a.depth - b.depth || (a.stored.id < b.stored.id ? -1 : 1));
  const [{ stored: first, depth }] = members;
  const root = buildSession(
    depth === 0 ? withAllRows(first) : placeholder(id, first.facts, first.facts),
    0,
    context,
  );
  const found = [root];
  const children = new Map<unknown, Session[]>();
  for (const member of members) {
    if (member.depth === 0) continue;
    const stored = withAllRows(member.stored);
    if (isWholeCopy(stored, context)) continue;
    const child = buildSession(stored, member.depth, context);
    found.push(child);
    addTo(children, child.facts.parent, child);
  }

  const absentChild = (parent: Session, childId: string, at: Position) => {
    const stored = placeholder(childId, at, parent.facts);
    stored.facts.parent = parent.id;
    return buildSession(stored, parent.depth + 1, context);
  };
  const named = linkChildren(found, children, absentChild);
  const sessions: Run["sessions"] = [root, ...withoutDoubles([...found.slice(1), ...named])];
  doubtCutLogs(sessions);
  for (const session of sessions.filter(({ absent }) => absent)) {
    addLoss(session, session.facts, {
      cause: "lost",
      evidence: session === root ? "parent-link" : "child-sessions",
      detail: `the log of a ${session === root ? "subagent's parent" : "subagent"} is absent`,
      fix: "Audit the logs of the parent and of all its subagents together.",
      tables: LOSABLE_TABLES,
    });
  }
  return { id, sessions };
}

const callIds = (run: Run) => run.sessions.flatMap(({ calls }) => calls.map((call) => call.id));

const responseCount = (run: Run) =>
  run.sessions
    .flatMap((session) => session.modelCalls)
    .filter((call) => isStep(call) && (call.outcome ?? "ok") === "ok").length;

/** Holds two formats' logs of one run against each other: what one has, the other has lost. */
export function crossCheck(recordings: readonly Run[]): void {
  for (const run of recordings) {
    const ids = callIds(run);
    const own = new Set(ids);
    const idless = ids.filter((id) => typeof id !== "string").length;
    const exceeds = (other: Run) => {
      const others = callIds(other);
      return (
        others.length > ids.length ||
        others.filter((id) => typeof id === "string" && !own.has(id)).length > idless ||
        responseCount(other) > responseCount(run)
      );
    };
    const fuller = recordings.find((other) => other !== run && exceeds(other));
    if (!fuller) continue;
    for (const session of run.sessions) {
      addLoss(session, fuller.sessions[0].facts, {
        cause: "lost",
        detail: "another log of this run holds calls that this one lacks",
      });
    }
  }
}
