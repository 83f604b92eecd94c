import { byVersion } from "../../audit/log-totals.ts";
import {
  type Amount,
  amountColumns,
  GROUPINGS,
  keyOf,
  type RunGroup,
  type RunTableRow,
} from "../../audit/run-table.ts";
import type { Question } from "../../catalog/question.ts";
import { unique } from "../../model/collections.ts";
import { didYouMean } from "../../model/suggest.ts";
import { UserError } from "../../model/user-error.ts";

/** One column of the whole table, which CSV prints and `--sort` chooses from. */
export interface TableColumn<Row> {
  name: string;
  value(row: Row): string | number | null;
  /** What it is sorted by, if not by its value. */
  rank?(row: Row): number | null;
}

/** The figures that people ask of a run first, by the headings that they are shown under. */
export const USUAL_FIGURES = new Map([
  ["calls", "tool-calls.count"],
  ["failures", "tool-failures.count"],
  ["cost", "cost.usd"],
]);

/** With so few questions, each has a column. */
export const FEW_COLUMNS = 5;

export const labelsIn = (rows: readonly Pick<RunTableRow, "labels">[]): string[] =>
  unique(rows.flatMap(({ labels }) => Object.keys(labels)))
    .filter((name) => !GROUPINGS.includes(name))
    .sort();

function figureColumns(question: Question): TableColumn<RunTableRow | RunGroup>[] {
  return amountColumns(question).flatMap(({ name }) => {
    const part = (which: keyof Amount) => (row: RunTableRow | RunGroup) =>
      row.questions[question.id]?.figures[name]?.[which] ?? null;
    return [
      { name: `${question.id}.${name}`, value: part("value"), rank: part("atLeast") },
      { name: `${question.id}.${name}.atLeast`, value: part("atLeast") },
    ];
  });
}

const verdictColumn = ({ id }: Question): TableColumn<RunTableRow | RunGroup> => ({
  name: `${id}.verdict`,
  value: ({ questions }) => questions[id]?.verdict ?? null,
});

export function runColumns(
  questions: readonly Question[],
  labels: readonly string[],
): TableColumn<RunTableRow>[] {
  const keyColumn = (name: string) => ({ name, value: (row: RunTableRow) => keyOf(row, name) });
  return [
    { name: "run", value: ({ run }) => run },
    {
      name: "started",
      value: ({ started }) => started,
      rank: ({ started }) => (started === null ? null : Date.parse(started)),
    },
    ...["project", "producer", "version"].map(keyColumn),
    { name: "answered", value: ({ answered }) => answered },
    ...questions.flatMap((question) => [verdictColumn(question), ...figureColumns(question)]),
    ...["model", ...labels].map(keyColumn),
  ];
}

export function groupColumns(
  questions: readonly Question[],
  by: readonly string[],
): TableColumn<RunGroup>[] {
  const shareColumns = ({ id }: Question): TableColumn<RunGroup>[] => [
    { name: `${id}.lacks`, value: ({ questions }) => questions[id]?.lacks.join(" ") || null },
    { name: `${id}.share`, value: ({ questions }) => questions[id]?.share ?? null },
  ];
  return [
    ...by.map((name) => ({ name, value: ({ key }: RunGroup) => key[name] ?? null })),
    { name: "runs", value: ({ runs }) => runs },
    { name: "answered", value: ({ answered }) => answered },
    ...questions.flatMap((question) => [
      verdictColumn(question),
      ...shareColumns(question),
      ...figureColumns(question),
    ]),
  ];
}

/** A question's id stands for its first figure, or else its share or verdict. */
export function columnNamed<Row>(
  columns: readonly TableColumn<Row>[],
  typed: string,
): TableColumn<Row> {
  const own = columns.filter(({ name }) => name.startsWith(`${typed}.`));
  const found =
    columns.find(({ name }) => name === typed) ??
    columns.find(({ name }) => name === USUAL_FIGURES.get(typed)) ??
    own.find(({ rank }) => rank) ??
    own.at(-1);
  if (found) return found;
  const known = [...columns.map(({ name }) => name), ...USUAL_FIGURES.keys()].filter(
    (name) => name !== typed,
  );
  const next = didYouMean(typed, known, "the first line of --format csv names them all");
  throw new UserError(`--sort ${typed}: no such column; ${next}`);
}

/** The highest and the latest come first, names go from A to Z, and what is unknown comes last. */
export function sortedBy<Row>(rows: readonly Row[], column: TableColumn<Row>, reverse = false) {
  const rankOf = column.rank ?? column.value;
  return rows.toSorted((first, second) => {
    const [a, b] = [rankOf(first), rankOf(second)];
    if (a === b || a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" ? Number(b) - a : byVersion(a, String(b));
    return reverse ? -order : order;
  });
}
