import type { Format } from "../formats/format.ts";
import type { Placed } from "../model/facts/session.ts";
import type { FactTable, LossFacts, Position, Row } from "../model/facts.ts";
import { isStep, LOSABLE_TABLES } from "../model/facts.ts";
import { joinResults } from "./join.ts";
import type { Damage, Session } from "./run.ts";
import type { StoredSession } from "./store.ts";
import { schemeAsUsed } from "./vouching.ts";

const orderOf = ({ order }: { order?: unknown }) => (typeof order === "number" ? order : Infinity);

/** Ends each turn as its last ending says, unless work in that turn followed it. */
function applyEndings(session: Session, endings: readonly Row<"endings">[]): void {
  if (endings.length === 0) return;
  const last = new Map(endings.map((ending) => [ending.turn, ending]));
  for (const work of [...session.modelCalls.filter(isStep), ...session.calls]) {
    const ending = last.get(work.turn);
    if (ending && orderOf(work) > orderOf(ending)) last.delete(work.turn);
  }
  session.turns = session.turns.map((turn) => {
    const ending = last.get(turn.key);
    if (!ending || typeof turn.end === "string") return turn;
    return { ...turn, closed: true, end: ending.end, endTime: ending.time };
  });
  const givenUp = new Set([...last.values()].map(({ failedRequest }) => failedRequest));
  session.modelCalls = session.modelCalls.map((call) =>
    givenUp.has(call.key) ? { ...call, retried: call.retried ?? false } : call,
  );
}

export interface RunContext {
  format: Format;
  damage: ReadonlyMap<string, Damage>;
  /** The session that each copied origin belongs to. */
  owners: ReadonlyMap<string, string>;
  /** The kinds of event that the log has from each producer. */
  shown: ReadonlySet<string>;
}

const SECOND_FORMAT: LossFacts = {
  cause: "unread",
  detail: "the file goes on in a second format",
  fix: "Give each format a file of its own.",
  tables: LOSABLE_TABLES,
};

const rank = ({ order }: Position & Placed) =>
  typeof order === "number" ? order : Number.MAX_VALUE;

const inOrder = (a: Row<FactTable>, b: Row<FactTable>) =>
  rank(a) - rank(b) || a.line - b.line || (a.key < b.key ? -1 : 1);

const holdsOnlyLosses = ({ rows }: StoredSession) =>
  Object.keys(rows).every((table) => table === "losses");

export function addLoss(session: Session, at: Position, loss: LossFacts): void {
  session.losses.push({ ...loss, key: "", file: at.file, line: at.line });
}

/** Whether a call has no result, and nothing follows it: no step, and no end of its turn. */
function endsOnCall({ calls, turns, modelCalls }: Session): boolean {
  const call = calls.findLast(({ joined }) => joined === false);
  const turn = turns.at(-1);
  if (!call || turn?.end !== undefined || turn?.endTime !== undefined) return false;
  const step = modelCalls.findLast(isStep);
  return !step || rank(step) <= rank(call);
}

const NO_CALL: LossFacts = {
  cause: "lost",
  detail: "a response asks for a tool, and the log has no such call",
  tables: ["toolCalls", "edits"],
};

/** A response that asked for a tool and has no call. The last one of an open session may yet get it. */
function unmetRequest({ modelCalls, calls, open }: Session): Position | undefined {
  const asking = modelCalls.filter(({ callsTools }) => callsTools);
  if (asking.length === 0) return undefined;
  const issuers = new Set(calls.map(({ response }) => response));
  const unlinked = calls.filter(({ response }) => typeof response !== "string").length;
  const pending = open ? modelCalls.findLast(isStep) : undefined;
  return asking.filter((call) => !issuers.has(call.key) && call !== pending)[unlinked];
}

/** Puts one session's rows in order, without its copies, and joins its calls to their results. */
export function buildSession(
  stored: StoredSession,
  depth: number,
  { format, damage, owners, shown }: RunContext,
): Session {
  const own = <T extends FactTable>(table: T): Row<T>[] => {
    const keyed = stored.rows[table];
    if (!keyed) return [];
    const rows = Array.from(keyed.values() as Iterable<Row<T> & Placed>);
    const { ownFrom } = stored.facts;
    const isOwn = (row: (typeof rows)[number]) =>
      (owners.get(row.origin ?? "") ?? stored.id) === stored.id &&
      (typeof ownFrom !== "number" || rank(row) >= ownFrom);
    return (owners.size > 0 || ownFrom !== undefined ? rows.filter(isOwn) : rows).sort(inOrder);
  };
  const { facts } = stored;
  const { calls, orphans } = joinResults(own("toolCalls"), own("toolResults"));
  const session: Session = {
    id: stored.id,
    scheme: format.schemes.find(({ id }) => id === facts.scheme) ?? format.schemes[0],
    facts,
    files: stored.files,
    depth,
    absent: stored.files.size === 0 || (depth > 0 && holdsOnlyLosses(stored)),
    open: false,
    calls,
    turns: own("turns"),
    modelCalls: own("modelCalls"),
    messages: own("messages"),
    edits: own("edits"),
    approvals: own("approvals"),
    compactions: own("compactions"),
    readings: own("readings"),
    errors: own("errors"),
    totals: own("totals"),
    losses: own("losses"),
  };

  session.scheme = schemeAsUsed(session, format, shown);
  applyEndings(session, own("endings"));
  const lastTurn = session.turns.at(-1);
  const turnIsOpen = lastTurn !== undefined && !lastTurn.closed;
  session.open = facts.open ?? (turnIsOpen || endsOnCall(session));
  const unmet = unmetRequest(session);
  if (unmet) addLoss(session, unmet, NO_CALL);
  for (const orphan of orphans) {
    addLoss(session, orphan, {
      cause: "lost",
      detail: "a result has no call",
      tables: ["toolCalls", "modelCalls", "edits", "messages"],
    });
  }
  for (const file of stored.files) {
    const { lines = [], torn = false, mixedFrom } = damage.get(file) ?? {};
    session.open ||= torn;
    if (mixedFrom) addLoss(session, { file, line: mixedFrom }, SECOND_FORMAT);
    const tables = format.childrenHaveOwnFiles ? undefined : LOSABLE_TABLES;
    for (const line of lines) {
      addLoss(session, { file, line }, { cause: "damaged", detail: "a line is damaged", tables });
    }
  }
  return session;
}
