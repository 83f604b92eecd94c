import { formatNumber, plural } from "../../../catalog/says.ts";
import { AS_CAPTURED, neededEvidence, type Switches, VERDICTS } from "../../../catalog/verdict.ts";
import { unique } from "../../../model/collections.ts";
import { DIMENSION_IDS } from "../../../model/evidence.ts";
import { headline, NEED_NAMES, type Need, share, VERDICT_NAMES } from "../../words/audit.ts";
import { type Content, html } from "../markup.ts";
import { percent } from "../parts.ts";
import { fixList } from "../sections/fixes.ts";
import { countOf } from "../sections/verdicts.ts";
import { remainingFixes, type WhatIfLog, type WhatIfResult, whatIf } from "../what-if.ts";
import { all, write } from "./data.ts";

/** A question whose verdict, or share of answered runs, the switches have changed. */
interface Change {
  result: WhatIfResult;
  gained: boolean;
}

const capturedFixes = new Map(all("[data-fixes]").map((list) => [list, list.innerHTML]));

/** Shown in place of the figures while a chip is switched, since the page cannot count again. */
function note(result: WhatIfResult, before: WhatIfResult, { off }: Switches): string {
  const { question, verdict, runs, lacks } = result;
  if (verdict === "answered") {
    if (before.verdict !== verdict)
      return "Would be answered. This log cannot say with what figure.";
    const stands = question.brief && !neededEvidence(question.needs).some((id) => off.has(id));
    return stands ? `Still answered: ${question.brief}` : "Would still be answered.";
  }
  if (verdict !== "unknown") return "The facts would be there for a person to weigh.";
  const lacking = `for lack of ${lacks.join(", ")}.`;
  if (runs.answered === 0 || runs.answered === runs.total) return `Would be unknown, ${lacking}`;
  return `Would be answered for ${formatNumber(runs.answered)} of ${plural(runs.total, "run")}, and unknown for the rest, ${lacking}`;
}

function showQuestion(element: HTMLElement, result: WhatIfResult, whatIfNote: string): void {
  const { verdict, runs, lacks } = result;
  element.dataset.verdict = verdict;
  write("[data-verdict-name]", VERDICT_NAMES[verdict], element);
  write(".what-if", whatIfNote, element);
  write(".share span", share(runs.answered, runs.total), element);
  const filled = percent(runs.answered, runs.total);
  for (const fill of all("[data-share]", element)) fill.setAttribute("height", filled);
  for (const fill of all(".share .fill", element)) fill.setAttribute("width", filled);
  for (const part of all(".what-if", element)) part.hidden = whatIfNote === "";
  for (const part of all(".as-captured", element)) part.hidden = whatIfNote !== "";
  for (const dot of all("[data-needs]", element)) {
    const need = (lacks.some((id) => id === dot.dataset.needs) ? "lacks" : dot.dataset.met) as Need;
    dot.dataset.dot = need;
    dot.setAttribute("aria-label", NEED_NAMES[need]);
  }
}

/** Brings all that the page says of one log into line with the switches. */
export function showLog(log: WhatIfLog, index: number, switches: Switches) {
  const own = `[data-log="${index}"]`;
  const captured = whatIf(log, AS_CAPTURED).results;
  const { results, dimensions } = whatIf(log, switches);
  const changes: Change[] = [];

  for (const [at, result] of results.entries()) {
    const before = captured[at] ?? result;
    const gain = result.runs.answered - before.runs.answered;
    if (gain !== 0) changes.push({ result, gained: gain > 0 });
    // An optional figure or a bound may rest on any evidence.
    const isStale =
      switches.off.size > 0 || gain !== 0 || result.lacks.join() !== before.lacks.join();
    for (const element of all(`${own}[data-question="${CSS.escape(result.id)}"]`)) {
      showQuestion(element, result, isStale ? note(result, before, switches) : "");
    }
  }
  for (const card of all("#unknowns"))
    card.hidden = !card.querySelector('[data-verdict="unknown"]');

  const having = (verdict: string) => results.filter((result) => result.verdict === verdict).length;
  const verdicts = {
    answered: having("answered"),
    unknown: having("unknown"),
    "requires-interpretation": having("requires-interpretation"),
  };
  const audit = { log: log.log, verdicts, questions: results, fixes: remainingFixes(results) };
  write(`${own}[data-headline]`, headline(audit));
  for (const verdict of VERDICTS) write(`${own}[data-count="${verdict}"]`, countOf(verdict, audit));
  const isSwitched = switches.off.size + switches.on.size > 0;
  for (const list of all(`${own}[data-fixes]`)) {
    list.innerHTML = isSwitched ? fixList(audit).source : (capturedFixes.get(list) ?? "");
  }
  for (const id of DIMENSION_IDS) {
    const { score } = dimensions[id];
    write(`${own}[data-score="${id}"] span`, score ?? "no score");
    for (const fill of all(`${own}[data-score="${id}"] .fill`)) {
      fill.setAttribute("width", `${score ?? 0}%`);
    }
  }
  return { audit, changes };
}

function changed(label: string, changes: readonly Change[]): Content {
  const named = changes.map(({ result: { id, runs } }) =>
    runs.total > 1 && runs.answered > 0
      ? `${id} (now ${formatNumber(runs.answered)} of ${plural(runs.total, "run")})`
      : id,
  );
  const distinct = unique(named);
  return (
    distinct.length > 0 && html`<p><b>${label} ${distinct.length}: </b>${distinct.join(", ")}</p>`
  );
}

/** The bar that stays in view while any switch is set, since its effects may be off the screen. */
export function showStatus(
  logs: readonly ReturnType<typeof showLog>[],
  { off, on }: Switches,
): void {
  const conditions = [
    ...(off.size > 0 ? [`without ${[...off].join(", ")}`] : []),
    ...(on.size > 0 ? [`with ${[...on].join(", ")} on every record`] : []),
  ].join(" and ");
  document.body.classList.toggle("switched", conditions !== "");
  // The style sheet prints it in the margin of every sheet.
  document.documentElement.style.setProperty(
    "--switches",
    conditions && `"Not as captured: ${conditions}"`,
  );

  const answered = logs.map(
    ({ audit }) => `${countOf("answered", audit)} of ${audit.questions.length}`,
  );
  const many = logs.some(({ audit }) => audit.log.runs > 1);
  const changes = logs.flatMap((log) => log.changes);
  const having = (gained: boolean) => changes.filter((change) => change.gained === gained);
  const { source } =
    html`<p><b>${answered.join(", ")} answered${many && " in the average run"}</b> ${conditions}</p>
    ${changed("Loses", having(false))}${changed("Earns", having(true))}
    ${changes.length === 0 && html`<p>No verdict changes.</p>`}`;
  for (const status of all("#switched [role=status]")) status.innerHTML = source;
}
