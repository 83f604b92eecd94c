import type { Audit } from "../../audit/audit-schema.ts";
import type { Auditor } from "../../audit/auditor.ts";
import type { RunResult } from "../../audit/run-result.ts";
import {
  GROUPINGS,
  type RunGroup,
  RunGroups,
  type RunTableRow,
  rowMaker,
} from "../../audit/run-table.ts";
import type { Question } from "../../catalog/question.ts";
import { tapped } from "../../model/collections.ts";
import { didYouMean } from "../../model/suggest.ts";
import { UserError } from "../../model/user-error.ts";
import {
  columnNamed,
  FEW_COLUMNS,
  groupColumns,
  labelsIn,
  runColumns,
  sortedBy,
  type TableColumn,
  USUAL_FIGURES,
} from "./columns.ts";

export interface TableOptions {
  by?: string[];
  sort?: string;
  reverse?: boolean;
  limit?: number;
  /** Only the figures that a person is shown are worked out. */
  brief?: boolean;
}

export interface SortedTable<Row> {
  /** The verdicts of all the runs together, without figures. */
  audit: Audit;
  questions: readonly Question[];
  columns: TableColumn<Row>[];
  /** The name of the column that `--sort` chose. */
  sort: string | undefined;
  /** The rows within the limit, in the order that was asked for. */
  rows: Row[];
  /** Every row: runs from the latest, and groups in the order of their keys. */
  all: Row[];
}

export type RunTable =
  (SortedTable<RunTableRow> & { by?: undefined }) | (SortedTable<RunGroup> & { by: string[] });

const withoutFigures = (question: Question): Question => ({ ...question, figures: {} });

const verdictsOf = (auditor: Auditor, results: Iterable<RunResult>): Audit =>
  auditor.audit(results, auditor.questions.map(withoutFigures));

function toWorkOut({ questions }: Auditor, { brief, sort = "" }: TableOptions) {
  if (!brief || questions.length <= FEW_COLUMNS) return questions;
  const shown = [sort, ...USUAL_FIGURES.values()];
  return questions.map((question) =>
    shown.some((name) => name.startsWith(question.id)) ? question : withoutFigures(question),
  );
}

function arranged<Row>(all: Row[], columns: TableColumn<Row>[], options: TableOptions) {
  const column = options.sort === undefined ? undefined : columnNamed(columns, options.sort);
  const unsorted = options.reverse ? all.toReversed() : all;
  const rows = column ? sortedBy(all, column, options.reverse) : unsorted;
  return { columns, sort: column?.name, all, rows: rows.slice(0, options.limit) };
}

function listRuns(auditor: Auditor, options: TableOptions): RunTable {
  const { questions } = auditor;
  const rowOf = rowMaker(toWorkOut(auditor, options));
  const rows: RunTableRow[] = [];
  const audit = verdictsOf(
    auditor,
    tapped(auditor.results(), (result) => rows.push(rowOf(result))),
  );
  const columns = runColumns(questions, labelsIn(rows));
  const latestFirst = sortedBy(rows, columnNamed(columns, "started"));
  return { audit, questions, ...arranged(latestFirst, columns, options) };
}

function groupRuns(auditor: Auditor, options: TableOptions): RunTable {
  const { questions } = auditor;
  const grouped = new RunGroups(questions, options.by ?? []);
  const { by } = grouped;
  const known = new Set(GROUPINGS);
  const results = tapped(auditor.results(), (result) => {
    grouped.add(result);
    for (const label of Object.keys(result.labels ?? {})) known.add(label);
  });
  const audit = verdictsOf(auditor, results);
  const stray = by.find((name) => !known.has(name));
  if (stray !== undefined) {
    const next = didYouMean(
      stray,
      known,
      `use one of ${[...known].join(", ")}, or name its field under \`labels:\` in the settings`,
    );
    throw new UserError(`--by ${stray}: no such column, and no run has such a label; ${next}`);
  }
  const columns = groupColumns(questions, by);
  return { audit, questions, by, ...arranged(grouped.groups, columns, options) };
}

/** A row for each run of a log or, with `by`, for each group of runs. */
export const tabulateRuns = (auditor: Auditor, options: TableOptions = {}): RunTable =>
  options.by?.length ? groupRuns(auditor, options) : listRuns(auditor, options);
