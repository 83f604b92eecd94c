import { gzipSync } from "node:zlib";
import type { Audit } from "../../audit/audit-schema.ts";
import type { Auditor } from "../../audit/auditor.ts";
import { summariseFiles } from "../../audit/file-summary.ts";
import { foldResults } from "../../audit/fold.ts";
import type { JudgedRun } from "../../audit/judge-runs.ts";
import type { Question } from "../../catalog/question.ts";
import { tapped } from "../../model/collections.ts";
import { withCostliestGapsFirst } from "../words/gaps.ts";
import { type Grouping, type ListedRun, RunLists } from "./lists.ts";
import { runView } from "./run-view.ts";
import type { SharedBasis } from "./what-if.ts";
import { BasisTotals } from "./what-if-log.ts";

/** Up to so many runs are drawn in the page itself. */
const MOST_DRAWN = 3;

/** In bytes, for the runs and the groups. With the rest of the page, that stays under 5 MB. */
const ROOM = 4_000_000;

/** What the rows of a table take: once as markup, and once as data for the script. */
const sizeOf = (rows: object) => 2 * Buffer.byteLength(JSON.stringify(rows));

/** What the page takes from a log's runs, beyond the audit. Its size does not follow their number. */
export interface RunDetails {
  questions: readonly Question[];
  /** The first and the last of the runs' files, by name. */
  files: string[];
  /** For each question, what its verdicts rest on. */
  bases: SharedBasis[][];
  columns: RunLists["columns"];
  groupings: Grouping[];
  /** Each with what the page shows when it is opened, as gzip in base64. */
  listed: (ListedRun & { view: string })[];
  drawn: JudgedRun[];
}

/** Each run's tables are drawn and let go. Runs are listed, in order, for as long as there is room. */
function listRuns(
  runs: readonly ListedRun[],
  auditor: Auditor,
  room: number,
): Pick<RunDetails, "listed" | "drawn"> {
  const { questions } = auditor;
  const reading = { ...summariseFiles(auditor.log), unseen: [] };
  const views = new Map<string, string>();
  const drawn: JudgedRun[] = [];
  for (const judged of auditor.runs({ ids: new Set(runs.map(({ name }) => name)) })) {
    if (runs.length <= MOST_DRAWN) drawn.push(judged);
    if (runs.length === 1) continue;
    // Sampling spoils the totals of a log, and no answer about one run.
    const own = foldResults(reading, [{ ...judged.result, sampling: [] }], questions, {
      without: [],
      perRun: false,
    });
    const { source } = runView(judged, withCostliestGapsFirst(own).questions, questions);
    views.set(judged.result.id, gzipSync(source).toString("base64"));
  }

  let left = room;
  const listed = runs.flatMap((run) => {
    const view = views.get(run.name);
    if (view === undefined) return [];
    left -= sizeOf(run) + view.length;
    return left >= 0 ? { ...run, view } : [];
  });
  return { listed, drawn };
}

/** Audits a log, and takes what the page needs from each run on the way. */
export function auditWithDetails(auditor: Auditor): { audit: Audit; details: RunDetails } {
  const { questions } = auditor;
  const totals = new BasisTotals();
  const lists = new RunLists(questions);
  let files: string[] = [];
  const results = tapped(auditor.results({ bases: true }), (result) => {
    lists.add(result, totals.add(result));
    const known = [...files, ...result.files].sort();
    files = [...known.slice(0, 1), ...known.slice(-1)];
  });
  const audit = auditor.audit(results);
  const { runs, columns, groupings } = lists;
  const details = { questions, files, bases: totals.bases, columns, groupings };
  return { audit, details: { ...details, ...listRuns(runs, auditor, ROOM - sizeOf(groupings)) } };
}
