import { type Measure, measureOf } from "../catalog/measure.ts";
import type { Question } from "../catalog/question.ts";
import { boundOf, figureOf, isBounded, type Subtotal } from "../catalog/subtotal.ts";
import { type Verdict, verdictGiven } from "../catalog/verdict.ts";
import { remembered } from "../model/collections.ts";
import type { EvidenceId } from "../model/evidence.ts";
import { gapFinder } from "./gaps.ts";
import { byVersion } from "./log-totals.ts";
import { QuestionTotals } from "./question-totals.ts";
import { type RunResult, subtotalsOf } from "./run-result.ts";
import { meanAnswered } from "./scores.ts";

/** A figure that is one number. */
export interface Amount {
  /** `null` if the question is unknown, or the figure has no value. */
  value: number | null;
  /** The value, or else a true lower bound. `null` in place of "at least 0", which says nothing. */
  atLeast: number | null;
}

export interface RunAnswer {
  verdict: Verdict;
  figures: Record<string, Amount>;
}

export interface RunTableRow {
  run: string;
  /** An ISO time in UTC. */
  started: string | null;
  project: string | null;
  producer: string;
  version: string | null;
  /** The model that gave most responses in its root session. */
  model: string | null;
  labels: Record<string, string>;
  files: string[];
  /** It may be part of another run, so its lower bounds are added to no other's. */
  piece: boolean;
  /** How many questions have the verdict `answered`. */
  answered: number;
  questions: Record<string, RunAnswer>;
}

export interface GroupAnswer extends RunAnswer {
  /** The share of the group's runs for which the question is not unknown, from 0 to 1. */
  share: number;
  /** The evidence that the other runs lack, the commonest first. */
  lacks: EvidenceId[];
}

export interface RunGroup {
  /** What its runs have in common, by column. `null` gathers the runs whose log does not say. */
  key: Record<string, string | null>;
  runs: number;
  /** How many questions its average run answers. */
  answered: number;
  questions: Record<string, GroupAnswer>;
}

export interface AmountColumn {
  name: string;
  /** Its place among its question's figures. */
  index: number;
  measure: Measure;
}

/** The figures of a question that are one number each, and so fit a cell. */
export const amountColumns = ({ figures }: Question): AmountColumn[] =>
  Object.entries(figures)
    .map(([name, query], index) => ({ name, index, measure: measureOf(query) }))
    .filter(({ measure }) => !measure.by && !["list", "values"].includes(measure.aggregate));

const numberIn = (figure: unknown) => (typeof figure === "number" ? figure : null);

const amountOf = (value: unknown, bound: unknown): Amount => ({
  value: numberIn(value),
  atLeast: numberIn(value) ?? (numberIn(bound) || null),
});

const factsOf = ({
  id,
  started,
  project,
  schemes: [scheme],
  version,
  model,
  labels,
}: RunResult) => ({
  run: id,
  started: typeof started === "number" ? new Date(started).toJSON() : null,
  project: project ?? null,
  producer: scheme.producer?.name || scheme.title,
  version: version ?? null,
  model: model ?? null,
  labels: labels ?? {},
});

type RunFacts = ReturnType<typeof factsOf>;

/** Makes the function that gives a run's row. */
export function rowMaker(questions: readonly Question[]): (result: RunResult) => RunTableRow {
  const columns = questions.map(amountColumns);
  const firsts = questions.map(({ figures }) => Object.values(figures).map(measureOf)[0]);
  return (result) => {
    const answers: Record<string, RunAnswer> = {};
    let answered = 0;
    result.questions.forEach((judged, place) => {
      const question = questions[place] as Question;
      const first = firsts[place];
      const subtotals = first ? subtotalsOf(judged) : [];
      const verdict = verdictGiven(question, judged.gaps);
      // The other figures qualify the first, and their bounds mean nothing without its own.
      const hasBounds = first && isBounded(subtotals[0] as Subtotal, first);
      const figures: RunAnswer["figures"] = {};
      for (const { name, index, measure } of columns[place] ?? []) {
        const subtotal = subtotals[index] as Subtotal;
        const value = judged.gaps.length === 0 && subtotal.exact && figureOf(subtotal, measure);
        figures[name] = amountOf(value, hasBounds && boundOf(subtotal, measure));
      }
      answers[question.id] = { verdict, figures };
      if (verdict === "answered") answered++;
    });
    const { files, piece = false } = result;
    return { ...factsOf(result), files, piece, answered, questions: answers };
  };
}

const dayOf = (time: string) => time.slice(0, time.indexOf("T"));

function mondayOf(time: string): string {
  const date = new Date(time);
  date.setUTCDate(date.getUTCDate() - ((date.getUTCDay() + 6) % 7));
  return dayOf(date.toJSON());
}

const KEYS = new Map<string, (run: RunFacts) => string | null>([
  ["producer", ({ producer }) => producer],
  ["version", ({ version }) => version],
  ["model", ({ model }) => model],
  ["project", ({ project }) => project],
  ["day", ({ started }) => started && dayOf(started)],
  ["week", ({ started }) => started && mondayOf(started)],
]);

/** What any runs can be grouped by. The user's labels come on top. */
export const GROUPINGS = [...KEYS.keys()];

/** A run's value for one of `GROUPINGS` or a label. A week is named by its Monday, in UTC. */
export const keyOf = (run: RunFacts, name: string): string | null =>
  KEYS.get(name)?.(run) ?? (Object.hasOwn(run.labels, name) ? (run.labels[name] ?? null) : null);

/** Adds up runs by some of `GROUPINGS` and labels. Each run is in one group, and is not kept. */
export class RunGroups {
  /** The columns of each group's key. A version means nothing without its producer. */
  readonly by: string[];
  readonly #questions: readonly Question[];
  readonly #groups = new Map<
    string,
    Pick<RunGroup, "key" | "runs"> & { totals: QuestionTotals[] }
  >();

  constructor(questions: readonly Question[], by: readonly string[]) {
    this.#questions = questions;
    this.by = [...new Set(by.flatMap((name) => (name === "version" ? ["producer", name] : name)))];
  }

  add(result: RunResult): void {
    const facts = factsOf(result);
    const key = Object.fromEntries(this.by.map((name) => [name, keyOf(facts, name)]));
    const group = remembered(this.#groups, JSON.stringify(key), () => ({
      key,
      runs: 0,
      totals: this.#questions.map((question) => new QuestionTotals(question)),
    }));
    const gapsAt = gapFinder(result);
    const sampling = gapsAt(result.sampling);
    group.runs++;
    for (const [index, question] of result.questions.entries())
      group.totals[index]?.add(result, question, gapsAt(question.gaps), sampling);
  }

  /** In the order of their keys, so oldest first. */
  get groups(): RunGroup[] {
    const columns = this.#questions.map(amountColumns);
    const groups = Array.from(this.#groups.values(), ({ key, runs, totals }): RunGroup => {
      const results = totals.map((total) => total.result(() => 0));
      const answers = results.map((result, place): [string, GroupAnswer] => {
        const { id, verdict, answer, facts, atLeast, missing } = result;
        const figures = (columns[place] ?? []).map(({ name }) => [
          name,
          amountOf((answer ?? facts)?.[name], atLeast?.[name]),
        ]);
        const lacks = [...new Set(missing.map(({ evidence }) => evidence))];
        const share = result.runs.answered / runs;
        return [id, { verdict, share, lacks, figures: Object.fromEntries(figures) }];
      });
      return { key, runs, answered: meanAnswered(results), questions: Object.fromEntries(answers) };
    });
    const nameOf = ({ key }: RunGroup) => this.by.map((name) => key[name] ?? "\uffff").join("\0");
    return groups.sort((a, b) => byVersion(nameOf(a), nameOf(b)));
  }
}
