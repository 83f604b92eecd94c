// A table may lack rows because records were lost, or because nothing could have recorded them.
// Either way it gets placeholder rows, and only the queries that could match one become unknown.

import { isUnknown, type UnknownCell } from "../evidence/unknown.ts";
import { CAUSES, type MissingReason } from "../model/cell.ts";
import type { EvidenceId } from "../model/evidence.ts";
import { isStep, LOSABLE_TABLES, type LossFacts, type Position } from "../model/facts.ts";
import type { LossRow, MissingRowsByTable, TableName } from "./rows.ts";
import type { Known, Scope } from "./scope.ts";
import { NO_TOKENS } from "./usage.ts";

const OWN_TABLES = LOSABLE_TABLES.filter((table) => table !== "sessions");

/** Puts in doubt the tables that a loss touches, and lists it if it shows that records are gone. */
export function recordLoss(
  loss: LossFacts,
  at: Position,
  scope: Scope,
  losses: LossRow[],
  missingRows: MissingRowsByTable,
): UnknownCell {
  const { evidence = "capture-boundaries", tables: affected = OWN_TABLES } = loss;
  const unknown = scope.ledger.unknown(evidence, loss, at, "loss");
  for (const table of affected) {
    if (table !== "sessions") scope.lose(table, unknown, loss.known);
  }
  if (affected.includes("sessions")) {
    const known = { subagent: true, root: false };
    for (const table of LOSABLE_TABLES) missingRows[table].push({ known, unknown });
  }
  // Rows that a log never held make figures unknown, but are not listed as lost.
  if (CAUSES[loss.cause].reason !== "never-recorded" && loss.cause !== "absent") {
    const { session, subagent, root } = scope;
    losses.push({
      file: at.file,
      line: at.line,
      session: session.id,
      subagent,
      root,
      sign: loss.detail,
    });
  }
  return unknown;
}

/**
 * Whether a loss only says that records were doubled and are counted once. It is reported, and
 * makes no figure unknown.
 */
export const isSettled = ({ cause, tables }: LossFacts): boolean =>
  cause === "doubled" && tables?.length === 0;

const NO_TURN: MissingReason = {
  cause: "absent",
  detail: "the agent worked, and no record starts a turn",
};

const FAILED_ATTEMPT = {
  responded: false,
  failed: true,
  step: null,
  growth: null,
  cacheBroke: false,
  inputKept: null,
  outputSize: null,
  priceSource: null,
  seconds: null,
  // What such an attempt may have used is the scheme's blind spot, and no sign of a loss.
  ...NO_TOKENS,
  tokens: null,
  usd: null,
};

/**
 * Notes the tables that are empty only because nothing could have filled them, so that no query
 * reads that as zero, whatever its question says that it needs.
 */
export function markUnrecorded(scope: Scope): void {
  const { ledger, session } = scope;
  const unless = (evidence: EvidenceId, table: TableName, known?: Known) => {
    const unknown = ledger.unrecorded(evidence, session.facts);
    if (isUnknown(unknown)) scope.mayHave(table, unknown, known);
  };
  unless("turn-boundaries", "turns");
  const work = session.calls[0] ?? session.modelCalls.find(isStep);
  if (
    work &&
    session.depth === 0 &&
    session.turns.length === 0 &&
    !ledger.isNever("turn-boundaries")
  ) {
    scope.mayHave("turns", ledger.unknown("turn-boundaries", NO_TURN, work, "loss"));
  }
  unless("compaction-markers", "compactions");
  unless("approval-decision", "approvals");
  unless("request-attempts", "modelCalls", FAILED_ATTEMPT);
  const { unseenAttempts } = session.facts;
  if (unseenAttempts) {
    const unknown = ledger.take("request-attempts", unseenAttempts, session.facts);
    if (isUnknown(unknown)) scope.mayHave("modelCalls", unknown, FAILED_ATTEMPT);
  }
  unless("prompt", "messages");
  if (ledger.isOff("edit-markers")) unless("edit-markers", "edits");
  if (session.errors.length === 0) unless("shutdown-marker", "errors");
  if (session.calls.length === 0 && ledger.isNever("tool-name")) {
    unless("tool-name", "toolCalls");
    unless("tool-name", "edits");
  }
  if (session.modelCalls.length === 0 && ledger.isNever("input-tokens")) {
    unless("input-tokens", "modelCalls");
  }
}
