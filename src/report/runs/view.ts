import { amountColumns, keyOf, type RunGroup, type RunTableRow } from "../../audit/run-table.ts";
import type { Question } from "../../catalog/question.ts";
import { formatNumber, plural, say } from "../../catalog/says.ts";
import { MARKS } from "../terminal.ts";
import { describeLog, headline, meanText, share, textBar, weightOfChange } from "../words/audit.ts";
import { FEW_COLUMNS, labelsIn, USUAL_FIGURES } from "./columns.ts";
import type { RunTable, SortedTable } from "./table.ts";

/** The groupings in which one group follows another. */
const ORDERED = ["day", "week", "version"];
const SMALLEST_CHANGE = 0.2;
const MOST_CHANGES = 5;

function changeBetween(before: RunGroup, after: RunGroup, name: string) {
  const [most, ...others] = Object.entries(after.questions)
    .map(([id, now]) => {
      const was = before.questions[id] ?? now;
      return { id, was, now, size: Math.abs(now.share - was.share) };
    })
    .filter(({ size }) => size >= SMALLEST_CHANGE)
    .sort((a, b) => b.size - a.size);
  if (!most) return [];
  const { id, was, now, size } = most;
  const fell = now.share < was.share;
  const [lacking] = (fell ? now : was).lacks;
  const shares = `from ${share(was.share, 1)} of ${plural(before.runs, "run")} to ${share(now.share, 1)} of ${after.runs}`;
  const why = `the commonest gap ${fell ? "is" : "was"} in ${lacking}`;
  const also = others.length > 0 ? `; ${plural(others.length, "other question")} moved too` : "";
  const text = `${name}: ${id} ${fell ? "fell" : "rose"} ${shares}; ${why}${also}`;
  return [{ text, weight: weightOfChange(size, before, after) }];
}

/** Where a question's share changed most from one day, week or version to the next, oldest first. */
function describeChanges(groups: readonly RunGroup[], by: readonly string[]): string[] {
  const axis = ORDERED.find((name) => by.includes(name));
  if (axis === undefined) return [];
  const latest = new Map<string, RunGroup>();
  const changes = groups.flatMap((group) => {
    if (group.key[axis] === null) return [];
    const series = JSON.stringify({ ...group.key, [axis]: undefined });
    const before = latest.get(series);
    latest.set(series, group);
    const name = Object.values(group.key).filter(Boolean).join(" ");
    return before ? changeBetween(before, group, name) : [];
  });
  const largest = changes.toSorted((a, b) => b.weight - a.weight).slice(0, MOST_CHANGES);
  return changes.filter((change) => largest.includes(change)).map(({ text }) => text);
}

// The few columns that people read, as the terminal and Markdown both show them.

export interface ShownColumn {
  heading: string;
  cells: string[];
  /** Where room is short, a key may be shortened, and a name also left out. */
  kind: "id" | "key" | "name" | "figure";
}

export interface TableView {
  headline: string;
  notices: string[];
  columns: ShownColumn[];
  changes: string[];
  footnotes: string[];
}

const NOT_SAID = "–";
const SHORTEST_ID = 8;
const LONGEST_WHOLE_ID = 24;

type AnyTable = SortedTable<RunTableRow> | SortedTable<RunGroup>;

/** For each long id, a start that no other has, which `--run` takes. */
function shortIds(rows: readonly RunTableRow[]): Map<string, string> {
  const ids = rows.map(({ run }) => run).sort();
  return new Map(
    ids.map((id, index) => {
      // A leading word, as in `session-3f2a…`, tells no run from another.
      const [word = ""] = /^[a-z]{2,7}[-_]/.exec(id) ?? [];
      let length = id.length <= LONGEST_WHOLE_ID ? id.length : word.length + SHORTEST_ID;
      const neighbours = [ids[index - 1], ids[index + 1]];
      const isShared = () => neighbours.some((other) => other?.startsWith(id.slice(0, length)));
      while (length < id.length && isShared()) length++;
      return [id, id.slice(0, length)];
    }),
  );
}

function figureColumn({ rows }: AnyTable, heading: string, question: Question, figure: string) {
  // The question's own sentence says whether the figure is money, a share or a time.
  const [, unit = ""] = question.says?.match(`\\{${figure}(\\|[$%s])\\}`) ?? [];
  const cells = rows.map(({ questions }) => {
    const { verdict, figures } = questions[question.id] ?? {};
    const { value = null, atLeast = null } = figures?.[figure] ?? {};
    if (atLeast === null) return verdict === "unknown" ? MARKS.unknown : NOT_SAID;
    return `${value === null ? "≥" : ""}${say(`{atLeast${unit}}`, { atLeast })}`;
  });
  return { heading, cells, kind: "figure" } satisfies ShownColumn;
}

function verdictColumn(table: RunTable, id: string, heading: string): ShownColumn {
  const cells = table.by
    ? table.rows.map(({ questions }) => {
        const part = questions[id]?.share ?? 0;
        return `${textBar(part)} ${share(part, 1).padStart(4)}`;
      })
    : table.rows.map(({ questions }) => MARKS[questions[id]?.verdict ?? "unknown"]);
  return { heading, cells, kind: "figure" };
}

/** The usual figures, or the questions if they are few; and what the rows are sorted by. */
function questionColumns(table: RunTable): ShownColumn[] {
  const { questions, by, sort } = table;
  const own = questions.flatMap((question) => {
    const [first] = amountColumns(question);
    const figure = first && `${question.id}.${first.name}`;
    if (!by) return [[question.id, figure ?? `${question.id}.verdict`] as const];
    const shares = [question.id, `${question.id}.share`] as const;
    return figure && questions.length === 1 ? [shares, [first.name, figure] as const] : [shares];
  });
  const shown = new Map(questions.length <= FEW_COLUMNS ? own : USUAL_FIGURES);
  const sorted = sort?.replace(/\.atLeast$/, "");
  if (sorted && ![...shown.values()].includes(sorted)) shown.set(sorted, sorted);
  return [...shown].flatMap(([heading, name]) => {
    const question = questions.find(({ id }) => name.startsWith(`${id}.`));
    if (!question) return [];
    const part = name.slice(question.id.length + 1);
    return amountColumns(question).some((column) => column.name === part)
      ? figureColumn(table, heading, question, part)
      : verdictColumn(table, question.id, heading);
  });
}

function runFacts({ rows, all, sort }: SortedTable<RunTableRow>): ShownColumn[] {
  const ids = shortIds(all);
  const differs = (name: string) => new Set(all.map((row) => keyOf(row, name))).size > 1;
  const names = ["project", ...labelsIn(all), "version", "producer", "model"]
    .filter((name) => name === sort || (name !== "model" && differs(name)))
    .map((name): ShownColumn => {
      const cells = rows.map((row) => keyOf(row, name) ?? NOT_SAID);
      return { heading: name, cells, kind: name === sort ? "key" : "name" };
    });
  const days = rows.map((row) => keyOf(row, "day") ?? NOT_SAID);
  return [
    { heading: "run", cells: rows.map(({ run }) => ids.get(run) ?? run), kind: "id" },
    { heading: "started", cells: days, kind: "key" },
    ...names,
    { heading: "answered", cells: rows.map(({ answered }) => String(answered)), kind: "figure" },
  ];
}

function groupFacts({ rows, questions, by }: RunTable & { by: string[] }): ShownColumn[] {
  const keys = by.map((name): ShownColumn => {
    return { heading: name, cells: rows.map(({ key }) => key[name] ?? NOT_SAID), kind: "key" };
  });
  const means = rows.map(
    ({ answered }) => `${textBar(answered / questions.length)} ${meanText(answered).padStart(4)}`,
  );
  return [
    ...keys,
    { heading: "runs", cells: rows.map(({ runs }) => formatNumber(runs)), kind: "figure" },
    // Beside each question's share, their sum would say nothing more.
    ...(questions.length > FEW_COLUMNS
      ? [{ heading: "answered", cells: means, kind: "figure" } satisfies ShownColumn]
      : []),
  ];
}

/** With one question there is room to say what each group lacks most. */
function lacksColumn({ by, rows, questions: [only, other] }: RunTable): ShownColumn[] {
  if (!by || !only || other) return [];
  const cells = rows.map(({ questions }) => questions[only.id]?.lacks[0] ?? NOT_SAID);
  return [{ heading: "commonest gap", cells, kind: "name" }];
}

export function viewOf(table: RunTable): TableView {
  const { audit, rows, all, by } = table;
  const left = all.length - rows.length;
  const more = `${plural(left, by ? "more group" : "more run")}; --limit ${all.length} lists them all.`;
  return {
    headline: headline(audit),
    notices: [
      describeLog(audit),
      ...(audit.without.length > 0 ? [`Audited without ${audit.without.join(", ")}`] : []),
    ],
    columns: [
      ...(table.by ? groupFacts(table) : runFacts(table)),
      ...questionColumns(table),
      ...lacksColumn(table),
    ],
    changes: table.by ? describeChanges(table.all, table.by) : [],
    footnotes: [
      ...(left > 0 ? [more] : []),
      `≥ is a lower bound, and ? is unknown. ${
        by
          ? "--only QUESTION shows the share of runs that answer it."
          : "`answerable timeline LOG --run RUN` shows what happened in a run."
      }`,
    ],
  };
}
