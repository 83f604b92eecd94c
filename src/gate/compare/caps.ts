import type { FormatBaseline } from "../baseline-schema.ts";
import type { Census } from "../census/census.ts";
import { kindsInOrder } from "../census/counts.ts";
import { CONTENT } from "../census/layout.ts";
import { noLengths, showsLimit } from "../census/lengths.ts";
import { type Finding, failure, RESTORE } from "../finding.ts";
import { gapsOf } from "../standing.ts";
import { type Comparison, gatedQuestionsNeeding } from "./comparison.ts";

/** A writer may always cut values that are this long. One that cuts shorter ones has a new limit. */
const LONG = 1000;

/** Fields that a length limit now cuts, with no mark or with one that passes for an accident. */
export function capFindings(
  before: FormatBaseline,
  census: Census,
  { audit, baseline }: Comparison,
): Finding[] {
  return before.uncapped.flatMap((path) => {
    const lengths = census.lengths.get(path) ?? noLengths();
    const { longest } = lengths;
    const evidence = census.layout.evidenceAt(path).filter((id) => CONTENT.includes(id));
    const gaps = evidence.flatMap((id) => gapsOf(audit, id));
    const cut = gaps.find(({ cause }) => cause === "cut");
    const isCapped = cut ? Boolean(census.layout.mapping) && longest < LONG : showsLimit(lengths);
    const questions = gatedQuestionsNeeding({ audit, baseline }, evidence);
    if (!isCapped || questions.length === 0) return [];
    const message = `${path} is now cut short: no value is longer than ${longest} characters`;
    const at =
      cut?.citations[0] ??
      kindsInOrder(census).find(([, { fields }]) => fields.has(path))?.[1].first;
    return failure("length-capped", message, {
      fields: [path],
      evidence,
      questions,
      at,
      fix: RESTORE,
    });
  });
}
