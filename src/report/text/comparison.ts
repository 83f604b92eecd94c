import stringWidth from "fast-string-width";
import type { QuestionResult } from "../../audit/audit-schema.ts";
import { isCore } from "../../catalog/question.ts";
import { plural } from "../../catalog/says.ts";
import { VERDICTS } from "../../catalog/verdict.ts";
import { addTo } from "../../model/collections.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import type { Side } from "../../plan/sides.ts";
import { MARKS, markOf, printable, type Terminal } from "../terminal.ts";
import {
  describeLog,
  evidenceIn,
  meanText,
  scoreText,
  share,
  shareOf,
  VERDICT_NAMES,
} from "../words/audit.ts";
import {
  alignQuestions,
  answeredBy,
  comparisonHeadline,
  comparisonNotices,
  fixesFor,
  hasManyRuns,
} from "../words/comparison.ts";
import { TextPage } from "./page.ts";
import { shareBar } from "./results.ts";

const LABEL_WIDTH = 26;
const CELL_WIDTH = 5;
const BAR_CELL_WIDTH = 15;

type Results = readonly (QuestionResult | undefined)[];

const letterOf = (index: number) => String.fromCharCode(65 + index);

function describeSide({ kind, audit }: Side): string {
  if (kind === "log") return describeLog(audit);
  if (kind === "format") return `${audit.log.schemes[0]?.title} at best`;
  const drafted = audit.schema?.mapping === null ? ", by a drafted mapping" : "";
  return `what every valid log would answer${drafted}`;
}

/** What each side lacks for one question, with sides that lack the same named together. */
function lacksIn(results: Results): string {
  const sides = new Map<string, string[]>();
  for (const [index, result] of results.entries()) {
    const [commonest] = result?.missing ?? [];
    if (!result || !commonest) continue;
    // Of many runs, some lack nearly everything, so only the commonest gap is named.
    const lacks =
      result.runs.total > 1
        ? `${commonest.evidence} in ${plural(commonest.runs, "run")}`
        : evidenceIn(result.missing).join(", ");
    addTo(sides, lacks, letterOf(index));
  }
  return [...sides]
    .map(
      ([lacks, letters]) =>
        `${letters.join(", ")} ${letters.length > 1 ? "lack" : "lacks"} ${lacks}`,
    )
    .join("; ");
}

/** Each side's answers to the core questions, with their lower bounds. */
function writeCore(page: TextPage, sides: readonly Side[]): void {
  const core = alignQuestions(sides).filter(({ results: [first] }) => first && isCore(first));
  if (core.length > 0) page.heading("Core questions");
  for (const { ask, id, results } of core) {
    page.painted(`${page.paint.bold(printable(ask))} ${page.paint.dim(id)}`);
    for (const [index, result] of results.entries())
      if (result && result.runs.total > 0) page.item(result.summary, `  ${letterOf(index)} `);
  }
}

function writeFixes(page: TextPage, sides: readonly Side[]): void {
  const fixes = sides.flatMap((side, index) =>
    fixesFor(side).map((fix) => ({ fix, letter: letterOf(index) })),
  );
  if (fixes.length > 0) page.heading("What would answer more");
  for (const { fix, letter } of fixes) page.item(fix, `${letter} `, page.paint.bold);
}

/** Columns are lettered, so that ten sides fit 80 columns. */
export function renderTextComparison(sides: readonly Side[], terminal: Terminal): string {
  const page = new TextPage(terminal);
  const { paint } = page;
  const many = hasManyRuns(sides);
  const hasBars = many && LABEL_WIDTH + sides.length * BAR_CELL_WIDTH <= terminal.width;
  const width = hasBars ? BAR_CELL_WIDTH : CELL_WIDTH;
  const row = (label: string, cells: readonly string[]) =>
    label.padEnd(LABEL_WIDTH) +
    cells.map((text) => " ".repeat(Math.max(0, width - stringWidth(text))) + text).join("");
  const heading = (title: string) =>
    page.heading(
      row(
        title,
        sides.map((_, index) => letterOf(index)),
      ),
    );
  const figures = (label: string, figureOf: (side: Side) => number | string) =>
    page.line(row(label, sides.map(figureOf).map(String)));
  const cell = (result: QuestionResult | undefined) => {
    if (!result) return "–";
    if (!many) return markOf(result.verdict, paint);
    return hasBars ? shareBar(shareOf(result), paint) : share(shareOf(result), 1);
  };
  const questions = (title: string, differing: boolean) => {
    const chosen = alignQuestions(sides).filter(({ differs }) => differs === differing);
    if (chosen.length > 0) heading(title);
    for (const { id, results } of chosen) {
      page.line(row(id, results.map(cell)));
      if (differing) page.aside(lacksIn(results), 4);
    }
  };

  page.line(comparisonHeadline(sides));
  for (const notice of comparisonNotices(sides)) page.write(notice);
  for (const [index, side] of sides.entries()) {
    page.painted(`${paint.bold(letterOf(index))}  ${printable(side.name)}`);
    page.aside(describeSide(side), 3);
  }
  heading(many ? "Questions answered" : "Verdicts");
  if (many) figures("by the average run", (side) => meanText(answeredBy(side)));
  for (const verdict of many ? [] : VERDICTS) {
    figures(`${MARKS[verdict]} ${VERDICT_NAMES[verdict]}`, ({ audit }) => audit.verdicts[verdict]);
  }
  heading("Dimensions");
  for (const id of DIMENSION_IDS) figures(id, ({ audit }) => scoreText(audit, id));
  questions("Where they differ", true);
  writeFixes(page, sides);
  if (many) writeCore(page, sides);
  questions("Where they agree", false);
  return page.toString();
}
