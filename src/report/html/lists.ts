import type { RunResult } from "../../audit/run-result.ts";
import { type Amount, keyOf, type RunAnswer, RunGroups, rowMaker } from "../../audit/run-table.ts";
import type { Question } from "../../catalog/question.ts";
import { addTo, remembered } from "../../model/collections.ts";
import type { BasisCounts } from "./what-if.ts";

const MOST_RUNS = 500;
const MOST_GROUPS = 120;
const GROUPINGS = ["version", "week", "project", "model"];

/** The figures that the tables show, each from the first of its questions that was asked. */
const FIGURES = [
  { title: "Calls", figure: "count", from: ["tool-calls"] },
  { title: "Failed", figure: "count", from: ["tool-failures"] },
  { title: "Cost", figure: "usd", from: ["cost", "tree-cost"] },
] as const;

export type FigureTitle = (typeof FIGURES)[number]["title"];

/** A row of a table: one run, or a group of them. */
export interface TableEntry {
  name: string;
  runs: number;
  amounts: Partial<Record<FigureTitle, Amount>>;
  subset: BasisCounts;
}

export interface ListedRun extends TableEntry {
  started: string | null;
  project: string | null;
  producer: string;
  /** The ids of the groups that it is in. */
  groups: string[];
}

export interface Group extends TableEntry {
  id: string;
  /** What its runs have in common, such as a producer and a version. `null` if the log does not say. */
  key: (string | null)[];
}

export interface Grouping {
  by: string;
  groups: Group[];
  /** How many groups there are, listed or not. */
  total: number;
}

interface Ranked extends Pick<TableEntry, "amounts"> {
  answered: number;
}

/** Highest known amount first. */
export const byAmount =
  (title: FigureTitle) => (a: Pick<TableEntry, "amounts">, b: Pick<TableEntry, "amounts">) =>
    (b.amounts[title]?.atLeast ?? -1) - (a.amounts[title]?.atLeast ?? -1);

/**
 * Takes the top rows of each sort order in turn, so that the table's first rows are right however
 * it is sorted.
 */
function leading<T extends Ranked>(all: readonly T[], most: number, more: (a: T, b: T) => number) {
  const fewestAnswers = (a: T, b: T) => a.answered - b.answered;
  const orders = [...FIGURES.map(({ title }) => byAmount(title)), fewestAnswers, more];
  const sorted = orders.map((order) => all.toSorted(order).slice(0, most));
  const inTurn = sorted[0]?.flatMap((_, at) => sorted.flatMap((list) => list[at] ?? []));
  return [...new Set(inTurn)].slice(0, most);
}

function subsetOf(runs: readonly { places: readonly number[] }[]): BasisCounts {
  const subset: BasisCounts = [];
  for (const { places } of runs) {
    for (const [question, place] of places.entries()) {
      const counts = subset[question] ?? {};
      counts[place] = (counts[place] ?? 0) + 1;
      subset[question] = counts;
    }
  }
  return subset;
}

const idOf = (by: string, key: readonly (string | null)[]) => JSON.stringify([by, key]);

const nameOf = (key: RunGroups["by"], values: readonly (string | null)[]) =>
  values.map((value, at) => value ?? `(${key[at]} unknown)`).join(" ");

/** Gathers the rows of the page's tables, and chooses among them where there are too many. */
export class RunLists {
  readonly #columns: { title: FigureTitle; figure: string; question: Question; place: number }[];
  readonly #questions: readonly Question[];
  readonly #rowOf: ReturnType<typeof rowMaker>;
  readonly #groupings = new Map<string, RunGroups>();
  readonly #runs: (Omit<ListedRun, "subset"> & Ranked & { places: number[] })[] = [];

  constructor(questions: readonly Question[]) {
    this.#questions = questions;
    this.#columns = FIGURES.flatMap(({ title, figure, from }) => {
      const [question] = from.flatMap((id) => questions.filter((asked) => asked.id === id));
      return question ? { title, figure, question, place: questions.indexOf(question) } : [];
    });
    this.#rowOf = rowMaker(this.#columns.map(({ question }) => question));
  }

  /** The question behind each column of figures. */
  get columns(): { title: FigureTitle; question: string }[] {
    return this.#columns.map(({ title, question }) => ({ title, question: question.id }));
  }

  /** `places` are those of the run's bases. */
  add(result: RunResult, places: number[]): void {
    // Adding up every question for every group would take far more memory.
    const questions = this.#columns.flatMap(({ place }) => result.questions[place] ?? []);
    const narrowed = { ...result, questions };
    const row = this.#rowOf(narrowed);
    const groups = [...new Set([...GROUPINGS, ...Object.keys(row.labels)])].map((by) => {
      const asked = this.#columns.map(({ question }) => question);
      const grouping = remembered(this.#groupings, by, () => new RunGroups(asked, [by]));
      grouping.add(narrowed);
      return idOf(
        by,
        grouping.by.map((name) => keyOf(row, name)),
      );
    });
    this.#runs.push({
      name: row.run,
      runs: 1,
      started: row.started,
      project: row.project,
      producer: [row.producer, row.version].filter(Boolean).join(" "),
      amounts: this.#amountsIn(row.questions),
      answered: result.questions.filter(
        ({ gaps }, place) => gaps.length === 0 && this.#questions[place]?.interpret === undefined,
      ).length,
      groups,
      places,
    });
  }

  /** Those most worth listing come first. */
  get runs(): ListedRun[] {
    const newest = (a: Pick<ListedRun, "started">, b: Pick<ListedRun, "started">) =>
      (Date.parse(b.started ?? "") || 0) - (Date.parse(a.started ?? "") || 0);
    return leading(this.#runs, MOST_RUNS, newest).map(({ places, answered: _, ...run }) => ({
      ...run,
      subset: subsetOf([{ places }]),
    }));
  }

  /** Only those that tell the runs apart. */
  get groupings(): Grouping[] {
    const members = new Map<string, { places: number[]; answered: number }[]>();
    for (const run of this.#runs) for (const id of run.groups) addTo(members, id, run);

    return [...this.#groupings].flatMap(([by, grouping]) => {
      const all = grouping.groups.map(({ key: named, runs, questions }) => {
        const key = Object.values(named);
        const id = idOf(by, key);
        const answers = members.get(id)?.reduce((sum, run) => sum + run.answered, 0) ?? 0;
        const [name, amounts] = [nameOf(grouping.by, key), this.#amountsIn(questions)];
        return { id, key, name, runs, amounts, answered: answers / runs };
      });
      const kept = new Set(
        by === "week"
          ? all.slice(-MOST_GROUPS)
          : leading(all, MOST_GROUPS, (a, b) => b.runs - a.runs),
      );
      const groups = all
        .filter((group) => kept.has(group))
        .map(({ answered: _, ...group }) => ({
          ...group,
          subset: subsetOf(members.get(group.id) ?? []),
        }));
      return all.length > 1 ? { by, groups, total: all.length } : [];
    });
  }

  #amountsIn(answers: Record<string, RunAnswer>): TableEntry["amounts"] {
    return Object.fromEntries(
      this.#columns.map(({ title, question, figure }) => [
        title,
        answers[question.id]?.figures[figure],
      ]),
    );
  }
}
