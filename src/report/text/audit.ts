import type { Audit, MissingEvidence, QuestionResult } from "../../audit/audit-schema.ts";
import { BUILT_IN } from "../../catalog/built-in.baked.ts";
import { isCore } from "../../catalog/question.ts";
import { formatNumber, plural } from "../../catalog/says.ts";
import { VERDICTS } from "../../catalog/verdict.ts";
import { listed, unique } from "../../model/collections.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import { type Paint, PLAIN, type Terminal, TINTS } from "../terminal.ts";
import {
  describeLog,
  evidenceIn,
  gapText,
  headline,
  reachOf,
  scoreText,
  unknownQuestions,
  unknownTypes,
  VERDICT_NAMES,
} from "../words/audit.ts";
import { cite, cited } from "../words/citations.ts";
import { type CostlyGap, gapsByCost, gapsToClose, shortFix } from "../words/gaps.ts";
import { schemaNotes, schemaNotices } from "../words/schema.ts";
import { TextPage } from "./page.ts";
import { writeInBrief, writeInFull, writeQuestion } from "./results.ts";

/**
 * A brief report shows this many gaps, and then more for as long as it stays within two screens.
 */
const FEWEST_GAPS = 3;
const TWO_SCREENS = 52;
const MOST_NAMED = 3;

/** For undeclared tools, the lines that the settings lack, ready to be copied and filled in. */
function writeFix(page: TextPage, gap: MissingEvidence, full: boolean): void {
  page.aside(`Fix: ${shortFix(gap)}`, 4);
  if (gap.cause !== "undeclared" || !full) return;
  page.aside("tools:", 6);
  for (const tool of gap.hints) page.aside(`${JSON.stringify(tool)}: { does: … }`, 8);
}

/** Moves to the end each gap whose questions a costlier gap already explains. */
function unexplainedFirst(gaps: readonly CostlyGap[]): CostlyGap[] {
  const explained = new Set<string>();
  const news = gaps.filter(({ questions, verdicts }) => {
    const { size } = explained;
    for (const id of questions) explained.add(id);
    return explained.size > size && verdicts > 0;
  });
  return unique([...news, ...gaps]);
}

/** Each gap once, with the questions that it blocks. A brief report gives each fix once, too. */
function writeGaps(page: TextPage, audit: Audit, full: boolean, toldFixes: string[]): void {
  const gaps = full ? gapsByCost(audit) : unexplainedFirst(gapsByCost(audit));
  const told = new Set(toldFixes);
  if (gaps.length > 0) page.heading("What is missing");
  for (const [index, { gap, questions }] of gaps.entries()) {
    if (!full && index >= FEWEST_GAPS && page.height >= TWO_SCREENS) {
      const evidence = evidenceIn(gaps.slice(index).map((untold) => untold.gap));
      page.item(`${plural(gaps.length - index, "more gap")}, in ${listed(evidence, MOST_NAMED)}`);
      return;
    }
    const hasPlace = (gap.cause !== "never" || gap.runs === 0) && (full || audit.log.runs <= 1);
    page.item(cited(gapText(gap, audit.log.runs), hasPlace ? gap.citations : [], 1));
    page.aside(`Blocks ${listed(questions, full ? Infinity : MOST_NAMED)}`, 4);
    if (gap.fixCode !== "nothing" && (full || !told.has(gap.fix))) writeFix(page, gap, full);
    told.add(gap.fix);
  }
}

const MOST_TYPES = 6;
/** So many questions fit one screen in full. */
const FEW_QUESTIONS = 8;

/** One bad run leaves a question unknown for the whole log, so many runs lead with a mean. */
function describeVerdicts(audit: Audit, paint: Paint): string {
  const { verdicts, log } = audit;
  if (log.runs > 1) return `${paint.bold(headline(audit))}; every run answers ${verdicts.answered}`;
  return VERDICTS.map((one) => paint[TINTS[one]](`${verdicts[one]} ${VERDICT_NAMES[one]}`)).join(
    " · ",
  );
}

/** Names a fix by what the user would do, which is not always to record more. */
function remedy(evidence: readonly string[], gap: MissingEvidence | undefined): string {
  if (evidence.length === 1 && gap) {
    if (gap.cause === "undeclared") return "Saying what the tools do";
    if (gap.cause === "unpriced") return "A price for each model";
    if (gap.of === null && gap.cause !== "never") return "Recording the events that are left out";
  }
  const [last, others] = [evidence.at(-1), evidence.slice(0, -1).join(", ")];
  return `Recording ${others ? `${others} and ${last}` : last}`;
}

/** Returns the advice that it gave. */
function writeBestFix(page: TextPage, audit: Audit): string[] {
  const best = audit.fixes.find((fix) =>
    gapsToClose(fix, audit).every(({ fixCode }) => fixCode !== "nothing"),
  );
  if (!best || audit.without.length > 0) return [];
  const gaps = gapsToClose(best, audit);
  const gain = plural(best.earns.length, "more question") + reachOf(best, audit.log.runs);
  page.line();
  page.write(`${remedy(best.evidence, gaps[0])} would answer ${gain}.`);
  for (const gap of gaps) page.aside(shortFix(gap), 4);
  return gaps.map(({ fix }) => fix);
}

function writeFootnotes(page: TextPage, { log, runs }: Audit): void {
  const types = unknownTypes(log);
  if (log.damaged > 0 || types.length > 0) page.line();
  if (log.damaged > 0) page.write(`Damaged lines: ${cite(log.damagedAt, 5)}`);
  if (types.length > 0) {
    const named = types
      .slice(0, MOST_TYPES)
      .map(([type, count]) => `${type} ${formatNumber(count)}`);
    const more = types.length > MOST_TYPES ? ", …" : "";
    page.write(`Record types that the reader does not know: ${named.join(", ")}${more}`);
  }
  if (runs) page.heading("runs");
  for (const run of runs ?? []) {
    const unknown = unknownQuestions(run);
    page.write(`${run.id} (${run.file})`);
    page.aside(unknown.length > 0 ? `unknown: ${unknown.join(", ")}` : "no unknown", 4);
  }
}

/** The core questions, and the first few of the user's own. */
function leading(questions: readonly QuestionResult[]): QuestionResult[] {
  const own = questions.filter(({ id }) => !BUILT_IN.some((question) => question.id === id));
  return unique([...questions.filter(isCore), ...own.slice(0, FEW_QUESTIONS)]);
}

export function renderText(audit: Audit, terminal: Terminal = PLAIN): string {
  const { questions, without, log } = audit;
  const page = new TextPage(terminal);
  const full = terminal.verbose === true || questions.length <= FEW_QUESTIONS;
  page.write(describeLog(audit));
  if (without.length > 0) page.write(`Audited without ${without.join(", ")}`);
  for (const notice of schemaNotices(audit)) page.write(notice);
  page.painted(describeVerdicts(audit, page.paint));
  page.write(DIMENSION_IDS.map((id) => `${id} ${scoreText(audit, id)}`).join("  "));

  const first = full ? [] : leading(questions);
  if (first.length > 0) page.line();
  for (const result of first) writeQuestion(page, result, false);
  const advice = writeBestFix(page, audit);
  const others = questions.filter((result) => !first.includes(result));
  if (full) writeInFull(page, others);
  else writeInBrief(page, others, audit);
  writeGaps(page, audit, full, advice);

  for (const { title, items } of schemaNotes(audit)) {
    page.heading(title);
    for (const item of items) page.item(item);
  }
  writeFootnotes(page, audit);
  if (!full) {
    page.line();
    const next =
      log.runs > 1 ? "`answerable runs` lists the runs" : "`answerable timeline` shows events";
    page.aside(`--only QUESTION or --verbose tells the rest${log.runs > 0 ? `; ${next}` : ""}.`, 0);
  }
  return page.toString();
}
