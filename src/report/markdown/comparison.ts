import type { QuestionResult } from "../../audit/audit-schema.ts";
import { plural } from "../../catalog/says.ts";
import { VERDICTS } from "../../catalog/verdict.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import { evidenceIn, meanText, scoreText, VERDICT_NAMES } from "../words/audit.ts";
import {
  alignQuestions,
  answeredBy,
  comparisonHeadline,
  comparisonNotices,
  fixesFor,
  hasManyRuns,
  type NamedAudit,
} from "../words/comparison.ts";
import { askCell, ICONS, KEY, markCell } from "./audit.ts";
import { bullets, escapeMarkdown, fitComment, folded, section, table } from "./syntax.ts";

const LONGEST_CELL = 200;
const FEWEST_COLUMNS = 8;

function cell(result: QuestionResult | undefined): string {
  if (!result) return "not asked";
  const lacks = evidenceIn(result.missing);
  const why = lacks.length > 0 ? [`lacks ${lacks.join(", ")}`] : [];
  const texts = result.runs.total > 1 ? [result.summary, ...why] : [why[0] ?? result.summary];
  return `${markCell(result)} ${texts.map((text) => escapeMarkdown(text, LONGEST_CELL)).join("<br>")}`;
}

/** Several audits side by side, in one GitHub comment. The questions on which they differ lead. */
export function renderMarkdownComparison(audits: readonly NamedAudit[]): string {
  const questions = alignQuestions(audits);
  return fitComment((most) => {
    const shown = audits.slice(0, Math.max(FEWEST_COLUMNS, most));
    const left = audits.length - shown.length;
    const names = shown.map(({ name }) => escapeMarkdown(name, LONGEST_CELL));
    const counts = VERDICTS.map((verdict) => [
      `${ICONS[verdict]} ${VERDICT_NAMES[verdict]}`,
      ...shown.map(({ audit }) => String(audit.verdicts[verdict])),
    ]);
    const means = [
      "answered by the average run",
      ...shown.map((side) => meanText(answeredBy(side))),
    ];
    const fixes = shown.flatMap((side, index) =>
      fixesFor(side).map((fix) => `**${names[index]}**: ${escapeMarkdown(fix)}`),
    );
    const scores = DIMENSION_IDS.map((id) => [
      id,
      ...shown.map(({ audit }) => scoreText(audit, id)),
    ]);
    const asked = (differing: boolean) =>
      table(
        ["Question", ...names],
        questions
          .filter(({ differs }) => differs === differing)
          .map((row) => [askCell(row), ...row.results.slice(0, shown.length).map(cell)]),
        most,
      );
    return [
      `## ${comparisonHeadline(audits)}`,
      ...comparisonNotices(audits).map((notice) => escapeMarkdown(notice)),
      left > 0 ? `There is no room here for ${plural(left, "more log")}.` : "",
      table(["", ...names], [...(hasManyRuns(audits) ? [means] : counts), ...scores]),
      section("Where they differ", asked(true)),
      section("What would answer more", bullets(fixes, most)),
      folded("Where they agree", asked(false)),
      KEY,
    ];
  });
}
