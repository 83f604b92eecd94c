import type { FormatBaseline } from "../baseline-schema.ts";
import type { Observed } from "../census/observed.ts";
import { type Finding, failure, note } from "../finding.ts";
import { type Comparison, gatedQuestionsNeeding } from "./comparison.ts";

const LIST_IT =
  "List it under `values` in the mapping; or, if that is its meaning, run `answerable check --update`.";

/** The spellings of a status that are new since the baseline, and that the mapping does not list. */
export function statusFindings(
  before: FormatBaseline,
  { census, swallowed }: Observed,
  comparison: Comparison,
): Finding[] {
  const known = new Map(Object.entries(before.swallowed ?? {}));
  return swallowed.flatMap(({ path, words, readAs }) =>
    words.flatMap(({ word, contradicts }) => {
      // A baseline that did not watch this status cannot say what is new.
      if (known.get(path)?.includes(word) ?? true) return [];
      const evidence = census.layout.evidenceAt(path);
      const questions = gatedQuestionsNeeding(comparison, evidence);
      const message = `${path} has the new value "${word}", which the mapping's \`otherwise\` reads as ${readAs}`;
      const details = { fields: [path], evidence, fix: LIST_IT };
      return contradicts && questions.length > 0
        ? failure("status-misread", message, { ...details, questions })
        : note("status-new", message, details);
    }),
  );
}
