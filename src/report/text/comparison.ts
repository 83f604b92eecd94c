import { VERDICTS } from "../../catalog/verdict.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import { addTo } from "../../model/group-by.ts";
import type { Side } from "../../plan/sides.ts";
import { MARKS, markOf, printable, type Terminal } from "../terminal.ts";
import { describeLog, evidenceIn, scoreText, VERDICT_NAMES } from "../words/audit.ts";
import { alignQuestions, comparisonHeadline } from "../words/comparison.ts";
import { Page } from "./page.ts";

const LABEL_WIDTH = 26;
const CELL_WIDTH = 5;

const letterOf = (index: number) => String.fromCharCode(65 + index);

function describeSide({ kind, audit }: Side): string {
  if (kind === "log") return describeLog(audit);
  if (kind === "format") {
    return `${audit.log.schemes[0]?.title} at best, with all that it can record switched on`;
  }
  const drafted = audit.schema?.mapping === null ? ", by a drafted mapping" : "";
  return `what every valid log would answer${drafted}`;
}

/** What each side lacks for one question, with sides that lack the same named together. */
function lacksIn(results: ReturnType<typeof alignQuestions>[number]["results"]): string {
  const sides = new Map<string, string[]>();
  for (const [index, result] of results.entries()) {
    const lacks = evidenceIn(result?.missing ?? []).join(", ");
    if (lacks) addTo(sides, lacks, letterOf(index));
  }
  return [...sides]
    .map(
      ([lacks, letters]) =>
        `${letters.join(", ")} ${letters.length > 1 ? "lack" : "lacks"} ${lacks}`,
    )
    .join("; ");
}

/** A painted cell is longer than it looks, so its width is given. */
const cell = (text: string, width = text.length) => " ".repeat(CELL_WIDTH - width) + text;

const row = (label: string, cells: readonly string[]) =>
  printable(label).padEnd(LABEL_WIDTH) + cells.join("");

/** Columns are lettered, so that ten sides fit 80 columns. */
export function renderTextComparison(sides: readonly Side[], terminal: Terminal): string {
  const page = new Page(terminal);
  const { paint } = page;
  const letters = sides.map((_, index) => cell(letterOf(index)));
  const heading = (title: string) => page.heading(row(title, letters));
  const figures = (label: string, figureOf: (side: Side) => number | string) => {
    const cells = sides.map((side) => cell(String(figureOf(side))));
    page.line(row(label, cells));
  };
  const questions = (title: string, differing: boolean) => {
    const chosen = alignQuestions(sides).filter(({ differs }) => differs === differing);
    if (chosen.length > 0) heading(title);
    for (const { id, results } of chosen) {
      const marks = results.map((result) => cell(result ? markOf(result.verdict, paint) : "–", 1));
      page.line(row(id, marks));
      if (differing) page.aside(lacksIn(results), 4);
    }
  };

  page.line(comparisonHeadline(sides));
  for (const [index, side] of sides.entries()) {
    page.painted(`${paint.bold(letterOf(index))}  ${printable(side.name)}`);
    page.aside(describeSide(side), 3);
  }
  heading("Verdicts");
  for (const verdict of VERDICTS) {
    figures(`${MARKS[verdict]} ${VERDICT_NAMES[verdict]}`, ({ audit }) => audit.verdicts[verdict]);
  }
  heading("Dimensions");
  for (const id of DIMENSION_IDS) figures(id, ({ audit }) => scoreText(audit, id));
  questions("Where they differ", true);
  questions("Where they agree", false);
  return page.toString();
}
