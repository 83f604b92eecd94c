import type { Ledger } from "../evidence/ledger.ts";
import {
  isUnknown,
  type Truth,
  type UnknownCell,
  union,
  unknownOf,
  type Value,
} from "../evidence/unknown.ts";
import { type Cell, isMissing, type MissingReason, PENDING } from "../model/cell.ts";
import { sameJson } from "../model/collections.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { Position, Row } from "../model/facts.ts";
import type { Session } from "../runs/run.ts";
import { faultOfClock, faultOfEnds } from "./clocks.ts";
import type { EventRow, MissingRowsByTable, TableName } from "./rows.ts";

type PlacedRow = Pick<Row<"turns">, "key" | "file" | "line" | "order" | "time" | "turn">;

export type Known = Readonly<Record<string, string | boolean | null>>;

const NOTHING_KNOWN: Known = {};

const BACKWARDS: MissingReason = { cause: "skewed", detail: "something ends before it starts" };
const NO_RESULT: MissingReason = {
  cause: "lost",
  detail: "its turn was completed, yet it has no result",
};
const NO_SUCH_TURN: MissingReason = {
  cause: "lost",
  detail: "a record names a turn that is not there",
};

/** What the builders of one session's tables share. */
export class Scope {
  readonly session: Session;
  readonly ledger: Ledger;
  readonly subagent: Truth;
  readonly root: Truth;
  /** Why a call with no result may have had one, if it may. */
  lostResults: UnknownCell | undefined;
  /** Why a step may be missing between two others. A lost side call is none. */
  lostSteps: UnknownCell | undefined;
  #lost: Map<TableName, UnknownCell | undefined> | undefined;
  readonly #noted: { table: TableName; unknown: UnknownCell; known: Known }[] = [];
  readonly #clockFault: MissingReason | undefined;
  readonly #endsFault: MissingReason | undefined;
  readonly #missingRows: MissingRowsByTable;
  readonly #turnNumbers = new Map<string, number>();

  constructor(session: Session, subagent: Truth, ledger: Ledger, missingRows: MissingRowsByTable) {
    this.session = session;
    this.subagent = subagent;
    const { parent } = session.facts;
    this.root = isMissing(parent)
      ? ledger.unknown("parent-link", parent, session.facts)
      : session.depth === 0;
    this.ledger = ledger;
    this.#missingRows = missingRows;
    this.#clockFault = faultOfClock(session);
    this.#endsFault = faultOfEnds(session);
    session.turns.forEach(({ key }, index) => {
      this.#turnNumbers.set(key, index + 1);
    });
  }

  /** Why a row may have earlier ones, outside the session, to be compared with. */
  earlier(row: Position): UnknownCell | undefined {
    const { continues } = this.session.facts;
    return continues && this.ledger.unknown("turn-link", continues, row);
  }

  /**
   * The columns that every event has. Only those of the `main` tables count towards scores. The
   * three large tables copy them by name, which is quicker than a spread.
   */
  event(row: PlacedRow, main = false, inTurn = row.turn): EventRow {
    const { ledger } = this;
    const turn =
      typeof inTurn === "string" ? (this.#turnNumbers.get(inTurn) ?? NO_SUCH_TURN) : inTurn;
    return {
      key: row.key,
      file: row.file,
      line: row.line,
      session: this.session.id,
      subagent: this.subagent,
      root: this.root,
      order: ledger.enter("event-order", row.order, row, main),
      time: ledger.enter("timestamps", this.#clockFault ?? row.time, row, main),
      turn: ledger.isOff("turn-boundaries")
        ? ledger.part("turn-boundaries", turn, row)
        : ledger.enter("turn-link", turn, row, main),
    };
  }

  seconds(start: Value<number>, endTime: Cell<number> | undefined, at: Position): Value<number> {
    if (typeof start !== "number") return start;
    const end = this.ledger.part("timestamps", endTime, at);
    if (typeof end !== "number") return end;
    if (end === start && this.#endsFault)
      return this.ledger.take<number>("timestamps", this.#endsFault, at);
    return end < start ? this.ledger.unknown("timestamps", BACKWARDS, at) : (end - start) / 1000;
  }

  /** Why something that began has no end: it is going on, its end is lost, or the agent stopped. */
  unended(turn: PlacedRow["turn"]): MissingReason {
    const lastTurn = this.session.turns.at(-1);
    const current = typeof turn !== "string" || !lastTurn || turn === lastTurn.key;
    if (this.session.open && current) return PENDING;
    const own = typeof turn === "string" && this.session.turns.findLast(({ key }) => key === turn);
    return own && own.end === "completed" ? NO_RESULT : { cause: "interrupted" };
  }

  /**
   * Adds a placeholder for rows of this session that a table may lack. `known` has the columns that
   * any such row would have.
   */
  mayHave(table: TableName, unknown: UnknownCell, known = NOTHING_KNOWN): void {
    const { session, subagent, root } = this;
    for (const noted of this.#noted) {
      if (noted.table !== table) continue;
      const { gaps } = noted.unknown;
      if (union(gaps, unknown.gaps) === gaps && sameJson(noted.known, known)) return;
    }
    this.#noted.push({ table, unknown, known });
    this.#missingRows[table].push({
      known: { session: session.id, subagent, root, ...known },
      unknown,
    });
  }

  /**
   * The same for records that were lost. Columns that compare a row with its neighbours then become
   * unknown too.
   */
  lose(table: TableName, unknown: UnknownCell, known?: Known): void {
    this.mayHave(table, unknown, known);
    this.#lost ??= new Map();
    this.#lost.set(table, unknownOf(this.#lost.get(table), unknown));
    if (table === "modelCalls" && (known?.purpose ?? "step") === "step") {
      this.lostSteps = unknownOf(this.lostSteps, unknown);
    }
    // What was lost may be the result of a call that is there, unless it is known to be whole
    // calls.
    if (table === "toolCalls" && !known?.finished) {
      this.lostResults = unknownOf(this.lostResults, unknown);
    }
  }

  /** Why this session may have lost rows of a table, if it may. */
  lost(table: TableName): UnknownCell | undefined {
    return this.#lost?.get(table);
  }
}

const TIE: MissingReason = { cause: "tied" };

/**
 * Whether `a` comes after `b`. `scale` is the evidence that they are from, `event-order` or
 * `timestamps`. A tie is unknown.
 */
export function isLater(
  a: Value<number>,
  b: Value<number>,
  scale: EvidenceId,
  ledger: Ledger,
  at: Position,
): Truth {
  if (isUnknown(a)) return a;
  if (isUnknown(b)) return b;
  return a === null || b === null || a === b ? ledger.unknown(scale, TIE, at) : a > b;
}
