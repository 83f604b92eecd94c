import { DIMENSION_IDS } from "../model/evidence.ts";
import type { Side } from "../plan/sides.ts";
import { renderJson } from "./json.ts";

import type { Terminal } from "./terminal.ts";
import { renderTextComparison } from "./text/comparison.ts";
import { shareOf } from "./words/audit.ts";
import { alignQuestions, answeredBy, verdictsDiffer } from "./words/comparison.ts";

/** Each list of verdicts, shares or scores is in the order of `sides`. */
const comparisonOf = (sides: readonly Side[]) => ({
  schemaVersion: 1,
  questions: alignQuestions(sides).map(({ id, ask, results }) => ({
    id,
    ask,
    differs: verdictsDiffer(results),
    verdicts: results.map((result) => result?.verdict ?? null),
    shares: results.map((result) => (result ? shareOf(result) : null)),
  })),
  answered: sides.map(answeredBy),
  dimensions: Object.fromEntries(
    DIMENSION_IDS.map((id) => [
      id,
      { scores: sides.map(({ audit }) => audit.dimensions[id].score) },
    ]),
  ),
  sides: sides.map(({ name, kind, audit }) => ({ name, kind, audit })),
});

export async function renderComparison(
  sides: readonly Side[],
  format: string,
  terminal: Terminal,
): Promise<string> {
  if (format === "json") return renderJson(comparisonOf(sides));
  if (format === "markdown") {
    return (await import("./markdown/comparison.ts")).renderMarkdownComparison(sides);
  }
  if (format === "html") {
    const { auditWithDetails } = await import("./html/details.ts");
    const detailed = sides.map((side) =>
      side.auditor ? { ...side, ...auditWithDetails(side.auditor) } : side,
    );
    return (await import("./html/comparison.ts")).renderHtmlComparison(detailed);
  }
  return renderTextComparison(sides, terminal);
}
