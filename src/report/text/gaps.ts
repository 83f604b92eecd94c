import type { Audit, MissingEvidence } from "../../audit/audit-schema.ts";
import { DECLARE_TOOLS } from "../../audit/remedies.ts";
import { plural } from "../../catalog/says.ts";
import { evidenceIn, gapText, listSome } from "../words/audit.ts";
import { cited } from "../words/citations.ts";
import { type CostlyGap, gapsByCost } from "../words/gaps.ts";
import type { TextPage } from "./page.ts";

/**
 * A brief report shows this many gaps, and then more for as long as it stays within two screens.
 */
const FEWEST_GAPS = 3;
const TWO_SCREENS = 52;
const MOST_NAMED = 3;

/** For undeclared tools, the lines that the settings lack, ready to be copied and filled in. */
function writeFix(page: TextPage, { cause, fix, hints }: MissingEvidence, full: boolean): void {
  page.aside(`Fix: ${cause === "undeclared" ? DECLARE_TOOLS : fix}`, 4);
  if (cause !== "undeclared" || !full) return;
  page.aside("tools:", 6);
  for (const tool of hints) page.aside(`${JSON.stringify(tool)}: { does: … }`, 8);
}

/** Puts first the gaps that explain a question which no costlier gap has explained. */
function unexplainedFirst(gaps: readonly CostlyGap[]): CostlyGap[] {
  const explained = new Set<string>();
  const news = gaps.filter(({ questions, verdicts }) => {
    const { size } = explained;
    for (const id of questions) explained.add(id);
    return explained.size > size && verdicts > 0;
  });
  return [...new Set([...news, ...gaps])];
}

/** Each gap once, with the questions that it costs. A brief report gives each fix once, too. */
export function writeGaps(page: TextPage, audit: Audit, full: boolean, toldFix?: string): void {
  const gaps = full ? gapsByCost(audit) : unexplainedFirst(gapsByCost(audit));
  const told = new Set([toldFix]);
  if (gaps.length > 0) page.heading("What is missing");
  for (const [index, { gap, questions }] of gaps.entries()) {
    if (!full && index >= FEWEST_GAPS && page.height >= TWO_SCREENS) {
      const evidence = evidenceIn(gaps.slice(index).map((untold) => untold.gap));
      page.item(`${plural(gaps.length - index, "more gap")}, in ${listSome(evidence, MOST_NAMED)}`);
      return;
    }
    const hasPlace = (gap.cause !== "never" || gap.runs === 0) && (full || audit.log.runs <= 1);
    page.item(cited(gapText(gap, audit.log.runs), hasPlace ? gap.citations : [], 1));
    page.aside(`Costs ${listSome(questions, full ? Infinity : MOST_NAMED)}`, 4);
    if (gap.fixCode !== "nothing" && (full || !told.has(gap.fix))) writeFix(page, gap, full);
    told.add(gap.fix);
  }
}
