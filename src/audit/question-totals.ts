import { type Measure, measureOf } from "../catalog/measure.ts";
import type { Question } from "../catalog/question.ts";
import { formatNumber, plainTemplate, plural, say } from "../catalog/says.ts";
import { boundOf, figureOf, NO_SUBTOTAL, type Subtotal } from "../catalog/subtotal.ts";
import { verdictGiven } from "../catalog/verdict.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { Position } from "../model/facts.ts";
import type { Figures, QuestionResult } from "./audit-schema.ts";
import { FigureTotal } from "./figure-total.ts";
import { GapTotals, type KeyedGap } from "./gaps.ts";
import { type RunResult, subtotalsOf } from "./run-result.ts";

const knownPart = (subtotals?: readonly Subtotal[]) =>
  subtotals?.[0]?.value ?? Number.NEGATIVE_INFINITY;

const sumsOf = (totals: readonly FigureTotal[]) => totals.map(({ subtotal }) => subtotal);

function addTo(totals: readonly FigureTotal[], subtotals: readonly Subtotal[]): void {
  for (let index = 0; index < totals.length; index++)
    totals[index]?.add(subtotals[index] ?? NO_SUBTOTAL);
}

/** One question's judgements of many runs, added up. */
export class QuestionTotals {
  readonly #question: Question;
  readonly #figures: { name: string; measure: Measure; optional: boolean }[];
  readonly #all: FigureTotal[];
  /**
   * The totals of the answered runs alone. They equal `#all` until a run is unknown, and so start
   * then.
   */
  #answered: FigureTotal[] | undefined;
  /**
   * The highest figures among the runs that are pieces (see `SessionFacts.piece`). A piece may
   * overlap any other run, so it is added to none.
   */
  #piece: readonly Subtotal[] | undefined;
  readonly #gaps = new GapTotals();
  readonly #runs = { answered: 0, total: 0 };
  #soFar = false;
  /** The log keeps only some runs, so no figure over it is exact. */
  #sampled = false;
  #firstRun: Position | undefined;

  constructor(question: Question) {
    this.#question = question;
    this.#figures = Object.entries(question.figures).map(([name, query]) => ({
      name,
      measure: measureOf(query),
      optional: query.optional ?? false,
    }));
    this.#all = this.#figures.map(({ measure }) => new FigureTotal(measure));
  }

  add(
    run: RunResult,
    judged: RunResult["questions"][number],
    gaps: readonly KeyedGap[],
    sampling: readonly KeyedGap[],
  ): void {
    const subtotals = this.#all.length > 0 ? subtotalsOf(judged) : [];
    this.#runs.total++;
    this.#soFar ||= run.open;
    this.#firstRun ??= run.at;
    if (gaps.length === 0) this.#runs.answered++;
    this.#gaps.add(sampling);
    this.#sampled ||= sampling.length > 0;
    if (gaps.length > 0) {
      this.#gaps.add(gaps);
      this.#answered ??= this.#all.map(({ measure, subtotal }) =>
        new FigureTotal(measure).add(subtotal),
      );
    } else if (this.#answered) addTo(this.#answered, subtotals);
    if (gaps.length > 0 && run.piece) this.#addPiece(subtotals);
    else addTo(this.#all, subtotals);
  }

  #addPiece(subtotals: readonly Subtotal[]): void {
    if (knownPart(subtotals) > knownPart(this.#piece)) this.#piece = subtotals;
    const doubts = subtotals.map(({ unbounded }) => ({ ...NO_SUBTOTAL, unbounded }));
    addTo(this.#all, doubts);
  }

  result(applicable: (evidence: EvidenceId) => number): QuestionResult {
    const { id, ask, groups, means, needs, interpret } = this.#question;
    const missing = this.#gaps.describe(applicable);
    const verdict = verdictGiven(this.#question, missing);
    const exercised = (this.#least[0]?.matched ?? 1) > 0;
    const outcome = verdict === "unknown" ? this.#unknown() : this.#known(exercised);
    const citations = verdict === "unknown" && !exercised ? [] : this.#citations();
    return {
      id,
      ask,
      groups,
      means,
      needs,
      verdict,
      exercised,
      soFar: this.#soFar,
      runs: this.#runs,
      ...outcome,
      interpret,
      citations,
      missing,
    };
  }

  /** The subtotals that bound the figures. */
  get #least(): readonly Subtotal[] {
    const [piece, all] = [this.#piece, sumsOf(this.#all)];
    return piece && knownPart(piece) >= knownPart(all) ? piece : all;
  }

  /** Those of the first figure that has any, or else the first run. */
  #citations(): Position[] {
    const cited = this.#least.find((subtotal) => subtotal.cited.length > 0)?.cited;
    return cited ?? (this.#firstRun ? [this.#firstRun] : []);
  }

  #exactFigures(subtotals: readonly Subtotal[]): Figures {
    return Object.fromEntries(
      this.#figures.map(({ name, measure }, index) => {
        const subtotal = subtotals[index];
        return [name, subtotal?.exact ? figureOf(subtotal, measure) : null];
      }),
    );
  }

  #say(figures: Figures, exercised = true): string | undefined {
    const { says, saysNone, params } = this.#question;
    const template =
      (exercised ? undefined : saysNone) ?? says ?? plainTemplate(Object.keys(figures));
    return say(template, { ...params, ...figures }) || undefined;
  }

  #known(exercised: boolean) {
    const figures = this.#exactFigures(sumsOf(this.#all));
    const plain = () => say(plainTemplate(Object.keys(figures)), figures);
    const line = this.#say(figures, exercised) ?? (plain() || "the evidence is there");
    const summary = this.#soFar ? `so far: ${line}` : line;
    if (this.#figures.length === 0) return { summary };
    return this.#question.interpret === undefined
      ? { summary, answer: figures }
      : { summary, facts: figures };
  }

  #bounds(): { atLeast: Figures; exact: string[] } | undefined {
    const atLeast: Figures = {};
    const exact: string[] = [];
    let telling = false;
    const least = this.#least;
    for (const [index, { name, measure, optional }] of this.#figures.entries()) {
      const subtotal = least[index];
      const bound = subtotal && boundOf(subtotal, measure);
      if (!subtotal || bound === undefined) {
        // The other figures qualify the first, and mean nothing without it.
        if (index === 0) return undefined;
        continue;
      }
      atLeast[name] = bound;
      if (subtotal.exact && !this.#piece && !this.#sampled) exact.push(name);
      telling ||= bound !== null && !optional;
    }
    return telling ? { atLeast, exact } : undefined;
  }

  /** "At least 0" says nothing, and reads as "none", so it is left out where the sentence allows. */
  #sayBounds({ atLeast, exact }: { atLeast: Figures; exact: string[] }, numbersOnly = false) {
    const telling = Object.entries(atLeast)
      .filter(([name, n]) => n !== 0 || exact.includes(name))
      .filter(([, n]) => !numbersOnly || typeof n === "number");
    return this.#say(Object.fromEntries(telling)) ?? this.#say(atLeast);
  }

  #unknown() {
    const bounds = this.#bounds();
    const least = bounds && this.#least[0]?.value ? this.#sayBounds(bounds) : undefined;
    const { answered, total } = this.#runs;
    if (answered > 0) {
      const subtotals = sumsOf(this.#answered ?? this.#all);
      const ofAnsweredRuns = this.#exactFigures(subtotals);
      const line = this.#say(ofAnsweredRuns, (subtotals[0]?.matched ?? 1) > 0);
      const share = `answered for ${formatNumber(answered)} of ${plural(total, "run")}`;
      // The runs where little happened are the easiest to answer, and must not speak for the rest.
      const [exact, all] = [subtotals[0]?.value ?? 0, this.#least[0]?.value ?? 0];
      const where = exact === 0 ? "the others" : "all runs";
      const others =
        bounds && least && all > exact
          ? `; in ${where}, at least ${this.#sayBounds(bounds, true)}`
          : "";
      return { summary: `${share}${line ? `: ${line}` : ""}${others}`, ...bounds, ofAnsweredRuns };
    }
    const { absence } = this.#question;
    return { summary: least ? `unknown: at least ${least}` : (absence ?? "unknown"), ...bounds };
  }
}
