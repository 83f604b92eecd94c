import { formatNumber, plural } from "../../../catalog/says.ts";
import { addTo } from "../../../model/collections.ts";
import { meanText, share, weightOfChange } from "../../words/audit.ts";
import type { Group, TableEntry } from "../lists.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { meter, percent } from "../parts.ts";
import { runsAnswering, type WhatIfResult } from "../what-if.ts";

// How much some runs answer. The page runs this module too, when a chip or a question is chosen.

export type RunCounts = Pick<TableEntry, "runs" | "subset">;

/** The groupings that have an order, and so are plotted. */
export const PLOTTED = ["version", "week"];

/** Up to so many columns have room for their names across. */
const MOST_WIDE = 10;

interface AnsweredShare {
  part: number;
  whole: number;
  text: string;
}

/** The questions that the average run answers; or, given a question's place, its share of the runs. */
export function answeredIn(
  { runs, subset }: RunCounts,
  results: readonly WhatIfResult[],
  question?: number,
): AnsweredShare {
  if (question !== undefined) {
    const part = runsAnswering(subset, results, question);
    return { part, whole: runs, text: share(part, runs) };
  }
  const part = results.reduce(
    (sum, { interpret }, place) =>
      sum + (interpret === undefined ? runsAnswering(subset, results, place) : 0),
    0,
  );
  return { part, whole: runs * results.length, text: meanText(part / runs) };
}

export const answeredCell = ({ part, whole, text }: AnsweredShare): Markup =>
  html`<td class="answered" data-value="${part / whole}">${meter(text, part, whole)}</td>`;

export type PlottedGroup = RunCounts & Pick<Group, "name" | "key">;

type Point = PlottedGroup & AnsweredShare;

const heightOf = ({ part, whole }: AnsweredShare) => part / whole;

const isNamed = ({ key }: PlottedGroup) => key.at(-1) !== null;

/** The group that answers least, if any answers more. Of equals, the one with most runs. */
export function lowest<P extends Point>(points: readonly P[]): P | undefined {
  const [first, ...rest] = points.toSorted((a, b) => heightOf(a) - heightOf(b) || b.runs - a.runs);
  return first && rest.some((point) => heightOf(point) > heightOf(first)) ? first : undefined;
}

/** The step between two weeks that chance explains least. */
function clearestStep(points: readonly Point[]) {
  const steps = points.filter(isNamed).flatMap((to, at, named) => {
    const from = named[at - 1];
    if (!from || heightOf(from) === heightOf(to)) return [];
    return { from, to, size: weightOfChange(heightOf(to) - heightOf(from), from, to) };
  });
  return steps.sort((a, b) => b.size - a.size)[0];
}

/** `asked` is the number of questions, or nothing where the points are shares of runs. */
function finding(
  by: string,
  points: readonly Point[],
  asked: number | undefined,
): { point?: Point; text: string } {
  const said = ({ text, runs }: Point) =>
    asked === undefined
      ? `${text} of ${plural(runs, "run")}`
      : `${text} of ${asked} (${plural(runs, "run")})`;
  if (by === "week") {
    const step = clearestStep(points);
    if (!step) return { text: "No change from week to week." };
    const { from, to } = step;
    return {
      point: to,
      text: `The clearest change is in the week of ${to.name}: from ${said(from)} to ${said(to)}.`,
    };
  }
  const point = lowest(points);
  if (!point) return { text: "The same for every version." };
  const equals = points.filter((other) => heightOf(other) === heightOf(point)).length - 1;
  return {
    point,
    text: `${point.name} answers least: ${said(point)}.${equals > 0 ? ` It ties with ${plural(equals, "other version")}.` : ""}`,
  };
}

/** A column for each version or week, under a line that says what stands out. */
export function answeredPlot(
  by: string,
  groups: readonly PlottedGroup[],
  results: readonly WhatIfResult[],
  question?: number,
): Content {
  const points = groups.map((group) => ({ ...group, ...answeredIn(group, results, question) }));
  const found = finding(by, points, question === undefined ? results.length : undefined);
  const series = new Map<string, Point[]>();
  for (const point of points) addTo(series, point.key.slice(0, -1).join(" "), point);
  const column = (point: Point) =>
    html`<li ${point === found.point && html`class="found"`} title="${point.name}: ${plural(point.runs, "run")}">${point.text}<svg aria-hidden="true"><rect class="track" width="100%" height="100%"/><rect class="fill" width="100%" height="${percent(point.part, point.whole)}"/></svg><span>${point.key.at(-1) ?? "unknown"}</span><small>${formatNumber(point.runs)}</small></li>`;
  return html`<p>${found.text}</p>
    <div class="series ${points.length <= MOST_WIDE && "wide"}">${[...series].map(([name, own]) => html`<div>${name && html`<p class="quiet">${name}</p>`}<ol>${own.map(column)}</ol></div>`)}</div>
    <p class="quiet">Under each ${by} is its number of runs.</p>`;
}
