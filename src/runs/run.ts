import type { Cell } from "../model/cell.ts";
import type { FactTable, Outcome, Position, Row, SessionFacts } from "../model/facts.ts";
import type { Scheme } from "../model/scheme.ts";

/** A call with its result. */
export interface JoinedCall extends Row<"toolCalls"> {
  /** Whether a result came, or why that cannot be told. */
  joined: Cell<boolean>;
  outcome: Outcome & Position;
}

type SessionTables = {
  [T in Exclude<FactTable, "toolCalls" | "toolResults" | "endings">]: Row<T>[];
};

/** One session's deduplicated rows, each table in order. */
export interface Session extends SessionTables {
  id: string;
  scheme: Scheme;
  facts: SessionFacts & Position;
  /** Every file that says something of it. */
  files: ReadonlySet<string>;
  depth: number;
  /** Another session names it, but its own log is not there. */
  absent: boolean;
  /** Work was still going on when its log ended. */
  open: boolean;
  calls: JoinedCall[];
  /** The call in its parent that started it. */
  spawnedBy?: JoinedCall;
}

/** A root session, first, with its subagents at any depth, as one format recorded them. */
export interface Run {
  id: string;
  sessions: [Session, ...Session[]];
}

/** What could not be read of one file. */
export interface Damage {
  lines: number[];
  count: number;
  /** Its last record stops midway, as when the writer is still at work. */
  torn: boolean;
  /** The first line of a second format, whose records are not read. */
  mixedFrom?: number;
}
