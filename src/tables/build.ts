import { Ledger } from "../evidence/ledger.ts";
import { equals, isUnknown, type Truth, type UnknownCell, unknownOf } from "../evidence/unknown.ts";
import { isMissing, type MissingReason, PENDING } from "../model/cell.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { LossFacts } from "../model/facts.ts";
import type { PriceList } from "../prices/rates.ts";
import type { Run, Session } from "../runs/run.ts";
import { doubtSkewedClocks } from "./clocks.ts";
import { doubtfulEdits, doubtRelativePaths } from "./edits.ts";
import { editFinder, markLastEdit } from "./last-edit.ts";
import { isSettled, markUnrecorded, recordLoss } from "./missing-rows.ts";
import { markRepeats } from "./repeats.ts";
import type { LossRow, MissingRowsByTable, Rows, SessionRows } from "./rows.ts";
import { Scope } from "./scope.ts";
import { sessionRow, sessionTables } from "./session-rows.ts";
import { checkTotals, fillSpend } from "./totals.ts";

const STILL_OPEN: MissingReason = { ...PENDING, detail: "the log ends while a turn is open" };

/** One run as questions see it. */
export interface Tables {
  run: Run;
  rows: Rows;
  missingRows: MissingRowsByTable;
  ledger: Ledger;
  /** Work was still going on when the log ended. */
  open: boolean;
}

const EXCEEDING_TOTAL: LossFacts = {
  cause: "lost",
  detail: "a total of the log's own exceeds its model calls",
  tables: ["modelCalls"],
};

const noMissingRows = (): MissingRowsByTable => ({
  runs: [],
  sessions: [],
  turns: [],
  modelCalls: [],
  spend: [],
  toolCalls: [],
  messages: [],
  edits: [],
  approvals: [],
  compactions: [],
  readings: [],
  errors: [],
  losses: [],
});

/** The rows of all of a run's sessions, in tables that have yet to get those of the run itself. */
function gather(sessions: readonly { own: SessionRows }[], losses: LossRow[]): Rows {
  const all = <R>(tableOf: (own: SessionRows) => R[]): R[] => {
    const [first] = sessions;
    return first && sessions.length === 1
      ? tableOf(first.own)
      : sessions.flatMap(({ own }) => tableOf(own));
  };
  return {
    runs: [],
    sessions: [],
    turns: all(({ turns }) => turns),
    modelCalls: all(({ modelCalls }) => modelCalls),
    spend: [],
    toolCalls: all(({ toolCalls }) => toolCalls),
    messages: all(({ messages }) => messages),
    edits: all(({ edits }) => edits),
    approvals: all(({ approvals }) => approvals),
    compactions: all(({ compactions }) => compactions),
    readings: all(({ readings }) => readings),
    errors: all(({ errors }) => errors),
    losses,
  };
}

/** The first session of each scheme, which is the one to cite. */
function firstOfEachScheme({ sessions }: Run): Run["sessions"] {
  const [root] = sessions;
  const others = new Map(sessions.toReversed().map((session) => [session.scheme, session]));
  others.delete(root.scheme);
  return [root, ...others.values()];
}

function isSubagent({ facts, depth }: Session, ledger: Ledger): Truth {
  if (depth === 0 && !isMissing(facts.parent)) {
    return ledger.unrecorded("parent-link", facts) ?? false;
  }
  const link = isMissing(facts.parent) ? facts.parent : true;
  return equals(ledger.take("parent-link", link, facts), true);
}

/** Derives one run's tables, as if the evidence in `off` had not been captured. */
export function buildTables(run: Run, prices: PriceList, off: ReadonlySet<EvidenceId>): Tables {
  const [root] = run.sessions;
  const ledger = new Ledger(firstOfEachScheme(run), off);
  const missingRows = noMissingRows();
  const losses: LossRow[] = [];
  const open = run.sessions.some((session) => session.open);
  const { totals, exceeds, early } = checkTotals(run);

  let unsure: UnknownCell | undefined;
  const sessions = run.sessions.map((session) => {
    ledger.useScheme(session.scheme);
    const scope = new Scope(session, isSubagent(session, ledger), ledger, missingRows);
    for (const loss of session.losses) {
      if (isSettled(loss)) continue;
      const unknown = recordLoss(loss, loss, scope, losses, missingRows);
      // A scheme that has no place for some rows has not lost them.
      if (loss.cause !== "never" || !loss.known) unsure = unknownOf(unsure, unknown);
    }
    if (exceeds) {
      const at = totals[0] ?? root.facts;
      unsure = unknownOf(unsure, recordLoss(EXCEEDING_TOTAL, at, scope, losses, missingRows));
    }
    markUnrecorded(scope);
    return { scope, own: sessionTables(scope, prices) };
  });
  const rows = gather(sessions, losses);

  ledger.useScheme(root.scheme);
  fillSpend(rows, missingRows, totals, ledger);
  doubtSkewedClocks(sessions, ledger);
  doubtRelativePaths(rows.edits, ledger);
  let lost: UnknownCell | undefined;
  for (const { known, unknown } of missingRows.edits) {
    if (known.last !== false) lost = unknownOf(lost, unknown);
  }
  const doubtful = doubtfulEdits(rows.toolCalls);
  const edited = markLastEdit(rows, doubtful, lost, ledger);
  if (isUnknown(edited)) missingRows.edits.push({ known: { recorded: false }, unknown: edited });
  const editBetween = editFinder(rows.edits, doubtful, lost);
  for (const { scope, own } of sessions) {
    ledger.useScheme(scope.session.scheme);
    markRepeats(own.toolCalls, scope, editBetween);
    rows.sessions.push(sessionRow(scope, own, early));
  }

  const { file, line } = root.facts;
  const pending = open && ledger.unknown("capture-boundaries", STILL_OPEN, root.facts, "loss");
  const complete = losses.length > 0 ? false : (unknownOf(unsure, pending) ?? true);
  rows.runs.push({ file, line, run: run.id, open, complete });
  return { run, rows, missingRows, ledger, open };
}
