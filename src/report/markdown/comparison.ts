import type { QuestionResult } from "../../audit/audit-schema.ts";
import { plural } from "../../catalog/says.ts";
import { VERDICTS } from "../../catalog/verdict.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import { evidenceIn, scoreText, VERDICT_NAMES } from "../words/audit.ts";
import { alignQuestions, comparisonHeadline, type NamedAudit } from "../words/comparison.ts";
import { askCell, ICONS, KEY } from "./audit.ts";
import { escapeMarkdown, fitComment, folded, section, table } from "./syntax.ts";

const LONGEST_CELL = 120;
const FEWEST_COLUMNS = 8;

function cell(result: QuestionResult | undefined): string {
  if (!result) return "not asked";
  const lacks = evidenceIn(result.missing);
  const text = lacks.length > 0 ? `lacks ${lacks.join(", ")}` : result.summary;
  return `${ICONS[result.verdict]} ${escapeMarkdown(text, LONGEST_CELL)}`;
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
      left > 0 ? `There is no room here for ${plural(left, "more log")}.` : "",
      table(["", ...names], [...counts, ...scores]),
      section("Where they differ", asked(true)),
      folded("Where the verdicts agree", asked(false)),
      KEY,
    ];
  });
}
