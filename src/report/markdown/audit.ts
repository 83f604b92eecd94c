import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import { plural } from "../../catalog/says.ts";
import { VERDICTS, type Verdict } from "../../catalog/verdict.ts";
import { unique } from "../../model/collections.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import {
  bestFixes,
  countedAs,
  describeLog,
  gainOf,
  gapText,
  headline,
  keyQuestions,
  scoreText,
  share,
  shareOf,
  sourcesOf,
  textBar,
  unknownQuestions,
} from "../words/audit.ts";
import { cite } from "../words/citations.ts";
import { stepsOf, withCostliestGapsFirst } from "../words/gaps.ts";
import { schemaNotes, schemaNotices } from "../words/schema.ts";
import { bullets, code, escapeMarkdown, fitComment, folded, section, table } from "./syntax.ts";

const MOST_GAPS = 2;

export const ICONS: Record<Verdict, string> = {
  answered: "✅",
  unknown: "❓",
  "requires-interpretation": "⚖️",
};

export const KEY =
  `<sub>${ICONS.answered} answered: the evidence is all there. ` +
  `${ICONS.unknown} unknown: some is missing, so there is no answer. ` +
  `${ICONS["requires-interpretation"]} for a person to judge: the facts are there, but the question is about intent or value. ` +
  "A score is the share of the needed evidence that is usable, from 0 to 100.</sub>";

export const askCell = ({ ask, id }: Pick<QuestionResult, "ask" | "id">): string =>
  `${escapeMarkdown(ask)}<br>${code(id)}`;

/** The verdict of one run, or the share of many that answer. */
export function markCell(result: QuestionResult): string {
  const part = shareOf(result);
  return result.runs.total > 1
    ? `\`${textBar(part)}\`&nbsp;${share(part, 1)}`
    : ICONS[result.verdict];
}

function resultCell(result: QuestionResult): string {
  const places = escapeMarkdown(cite(sourcesOf(result)));
  return escapeMarkdown(result.summary) + (places && ` <sub>${places}</sub>`);
}

function gapsCell({ missing }: QuestionResult, audit: Audit): string {
  const shown = missing
    .slice(0, MOST_GAPS)
    .map((gap) => escapeMarkdown(gapText(gap, audit.log.runs)));
  const more = missing.length - shown.length;
  return [...shown, ...(more > 0 ? [`and ${plural(more, "more gap")}`] : [])].join("<br>");
}

function fixesTable(audit: Audit, most: number): string {
  const rows = bestFixes(audit).map((fix) => [
    fix.evidence.map(code).join(", "),
    `**+${gainOf(fix, audit)}**: ${escapeMarkdown(fix.earns.join(", "))}`,
    escapeMarkdown(stepsOf(fix, audit)),
  ]);
  const gain = audit.log.runs > 1 ? "Questions gained per run" : "Questions gained";
  return table(["Record", gain, "How"], rows, most);
}

function everyFix({ questions }: Audit, most: number): string {
  const gaps = questions.flatMap(({ missing }) => missing);
  const fixes = gaps.map(({ evidence, fix }) => `${code(evidence)}: ${escapeMarkdown(fix)}`);
  return bullets(unique(fixes).sort(), most);
}

function eachRun({ runs = [] }: Audit, most: number): string {
  const rows = runs.map((run) => [
    code(run.id),
    escapeMarkdown(unknownQuestions(run).join(", ") || "none"),
  ]);
  return table(["Run", "Unknown"], rows, most);
}

/** An audit as GitHub-flavoured Markdown that fits one comment, whatever the log. */
export function renderMarkdown(given: Audit): string {
  const audit = withCostliestGapsFirst(given);
  const { questions, verdicts, without, warnings } = audit;
  const having = (verdict: Verdict) => questions.filter((result) => result.verdict === verdict);
  const row = (result: QuestionResult) => [askCell(result), resultCell(result)];
  const counts = VERDICTS.map(
    (verdict) => `${ICONS[verdict]} **${verdicts[verdict]}** ${countedAs(verdict, audit)}`,
  );
  const scores = DIMENSION_IDS.map((id) => scoreText(audit, id));
  const key = keyQuestions(audit).map((result) => [markCell(result), ...row(result)]);
  const many = audit.log.runs > 1;
  const unknown = having("unknown").map((result) => [
    ...(many ? [markCell(result)] : []),
    ...row(result),
    gapsCell(result, audit),
  ]);
  const unknownHead = [...(many ? ["Runs"] : []), "Question", "What is known", "Why"];
  const interpreted = having("requires-interpretation").map((result) => [
    ...row(result),
    escapeMarkdown(result.interpret ?? ""),
  ]);
  const blindSpots = unique(audit.log.schemes.flatMap((scheme) => scheme.blindSpots));
  const listed = (texts: readonly string[], most: number) =>
    bullets(
      texts.map((text) => escapeMarkdown(text)),
      most,
    );

  return fitComment((most) => [
    `## ${headline(audit)}`,
    escapeMarkdown(describeLog(audit)),
    without.length > 0 ? `Audited without ${escapeMarkdown(without.join(", "))}.` : "",
    listed([...schemaNotices(audit), ...warnings], most),
    counts.join(" · "),
    table(DIMENSION_IDS, [scores]),
    table([many ? "Runs" : "", "Key question", "Result"], key, most),
    section("What would answer more", fixesTable(audit, most)),
    section(
      many ? "What some runs cannot answer" : "What it cannot answer",
      table(unknownHead, unknown, most),
    ),
    folded(
      `Answered (${verdicts.answered})`,
      table(["Question", "Answer"], having("answered").map(row), most),
    ),
    folded(
      `For a person to judge (${interpreted.length})`,
      table(["Question", "Facts", "To weigh"], interpreted, most),
    ),
    ...schemaNotes(audit).map(({ title, items }) => section(title, listed(items, most))),
    folded("How to close each gap", everyFix(audit, most)),
    folded("What the format is known to leave out", listed(blindSpots, most)),
    folded("Each run", eachRun(audit, most)),
    KEY,
  ]);
}
