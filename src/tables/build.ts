import { type Blank, blankAmong, equals, isBlank, type Truth } from "../evidence/blank.ts";
import { Ledger } from "../evidence/ledger.ts";
import { type Hole, isHole, PENDING } from "../model/cell.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { LossFacts } from "../model/facts.ts";
import type { PriceList } from "../prices/rates.ts";
import type { Run, Session } from "../runs/run.ts";
import { TABLE_NAMES } from "./columns.ts";
import { editFinder } from "./edit-between.ts";
import { doubtRelativePaths } from "./edits.ts";
import { markLastEdit } from "./last-edit.ts";
import { recordLoss } from "./losses.ts";
import { markRepeats } from "./repeats.ts";
import type { Rows, SessionRows, UnseenRows } from "./rows.ts";
import { Scope } from "./scope.ts";
import { sessionRow, sessionTables } from "./session-rows.ts";
import { doubtSkewedClocks } from "./subagent-clocks.ts";
import { checkTotals, fillSpend } from "./totals.ts";
import { markUnrecorded } from "./unrecorded.ts";

const STILL_OPEN: Hole = { ...PENDING, detail: "the log ends while a turn is open" };

/** One run as questions see it. */
export interface Tables {
  rows: Rows;
  unseen: UnseenRows;
  ledger: Ledger;
  /** Work was still going on when the log ended. */
  open: boolean;
}

const EXCEEDING_TOTAL: LossFacts = {
  cause: "lost",
  detail: "a total of the log's own exceeds its model calls",
  tables: ["modelCalls"],
};

function emptyTables() {
  const tables = {} as Record<keyof Rows, never[]>;
  for (const table of TABLE_NAMES) tables[table] = [];
  return tables;
}

function isSubagent({ facts, depth }: Session, ledger: Ledger): Truth {
  if (depth === 0 && !isHole(facts.parent)) return ledger.unrecorded("parent-link", facts) ?? false;
  const link = isHole(facts.parent) ? facts.parent : true;
  return equals(ledger.take("parent-link", link, facts), true);
}

/** Derives one run's tables, as if the evidence in `off` had not been captured. */
export function buildTables(run: Run, prices: PriceList, off: ReadonlySet<EvidenceId>): Tables {
  const [root] = run.sessions;
  // Reversed, so that the first session of each scheme is the one cited.
  const schemes = new Map(
    run.sessions.map(({ scheme, facts }) => [scheme, facts] as const).reverse(),
  );
  const ledger = new Ledger(root.scheme, schemes, off);
  const rows: Rows = emptyTables();
  const unseen: UnseenRows = emptyTables();
  const tables = { rows, unseen, ledger, open: run.sessions.some(({ open }) => open) };
  const { totals, exceeds, early } = checkTotals(run);

  const signs: Blank[] = [];
  const sessions = run.sessions.map((session) => {
    ledger.scheme = session.scheme;
    const scope = new Scope(session, isSubagent(session, ledger), ledger, unseen);
    for (const loss of session.losses) {
      const blank = recordLoss(loss, loss, scope, tables);
      // A scheme that has no place for some rows has not lost them.
      if (loss.cause !== "never" || !loss.known) signs.push(blank);
    }
    if (exceeds) signs.push(recordLoss(EXCEEDING_TOTAL, totals[0] ?? root.facts, scope, tables));
    markUnrecorded(scope);
    const own = sessionTables(scope, prices);
    for (const table of Object.keys(own) as (keyof SessionRows)[]) {
      for (const row of own[table]) (rows[table] as unknown[]).push(row);
    }
    return { scope, own };
  });

  ledger.scheme = root.scheme;
  fillSpend(rows, unseen, totals, ledger);
  doubtSkewedClocks(sessions, ledger);
  doubtRelativePaths(rows.edits, ledger);
  const lost = blankAmong(
    unseen.edits.filter(({ known }) => known.last !== false).map(({ blank }) => blank),
  );
  const edited = markLastEdit(rows, lost, ledger);
  if (isBlank(edited)) unseen.edits.push({ known: { recorded: false }, blank: edited });
  const editBetween = editFinder(rows, lost);
  for (const { scope, own } of sessions) {
    ledger.scheme = scope.session.scheme;
    markRepeats(own.toolCalls, scope, editBetween);
    rows.sessions.push(sessionRow(scope, own, early));
  }

  const { file, line } = root.facts;
  if (tables.open) signs.push(ledger.blank("capture-boundaries", STILL_OPEN, root.facts, "loss"));
  const unsure = blankAmong(signs);
  const complete = rows.losses.length > 0 ? false : (unsure ?? true);
  rows.runs.push({ file, line, run: run.id, open: tables.open, complete });
  return tables;
}
