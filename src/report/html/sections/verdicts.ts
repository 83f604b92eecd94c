import type { Audit } from "../../../audit/audit-schema.ts";
import type { Verdict } from "../../../catalog/verdict.ts";
import { VERDICTS, verdictGiven } from "../../../catalog/verdict.ts";
import type { Dimension } from "../../../model/evidence.ts";
import { DIMENSION_IDS, DIMENSIONS } from "../../../model/evidence.ts";
import { headline, meanText, VERDICT_NAMES } from "../../words/audit.ts";
import type { Markup } from "../markup.ts";
import { html } from "../markup.ts";
import type { Section } from "../parts.ts";
import { follows, percent, SIGN, sentence, svgBar } from "../parts.ts";
import { chips, chipsLead } from "./chips.ts";

const SHOWN: Verdict[] = ["answered", "requires-interpretation", "unknown"];

const MEANINGS: Record<Verdict, string> = {
  answered: "The log holds all the evidence that the answer needs.",
  "requires-interpretation": "The facts are there, and a person must judge them.",
  unknown: "Evidence is missing, so no answer is given. It is never taken for zero.",
};

/** A block for each question. It repeats the counts beside it, so screen readers skip it. */
export function verdictStrip({ questions }: Audit, log = 0): Markup {
  const blocks = questions.map(
    (result) =>
      html`<svg ${follows(result, log)}><title>${result.ask}</title><rect data-share width="100%" height="${percent(result.runs.answered, result.runs.total)}"/></svg>`,
  );
  return html`<div class="strip" aria-hidden="true">${blocks}</div>`;
}

/** The headline, which the script keeps up to date. */
export const liveHeadline = (audit: Audit, log = 0): Markup =>
  html`<span data-log="${log}" data-headline>${headline(audit)}</span>`;

/** How many questions have a verdict. One bad run would decide that for many, so theirs is a mean. */
export function countOf(
  verdict: Verdict,
  { log, verdicts, questions }: Parameters<typeof headline>[0],
): string {
  if (log.runs <= 1) return String(verdicts[verdict]);
  const having = questions.map(({ interpret, runs: { answered, total } }) => {
    if (verdict === "unknown") return total - answered;
    return verdict === verdictGiven({ interpret }, []) ? answered : 0;
  });
  return meanText(having.reduce((a, b) => a + b, 0) / log.runs);
}

export function verdictCounts(audit: Audit, log = 0, explained = false): Markup {
  const counts = SHOWN.map(
    (verdict) => html`<li data-verdict="${verdict}">
      <p>${SIGN}<b data-log="${log}" data-count="${verdict}">${countOf(verdict, audit)}</b> ${VERDICT_NAMES[verdict].replace("requires", "requiring")}${audit.log.runs > 1 && " per run"}</p>
      ${explained && html`<p class="quiet">${MEANINGS[verdict]}</p>`}
    </li>`,
  );
  return html`<ul class="counts">${counts}</ul>`;
}

export function verdictKey(): Markup {
  const entries = VERDICTS.map(
    (verdict) =>
      html`<li data-verdict="${verdict}">${SIGN}${sentence(VERDICT_NAMES[verdict])}. ${MEANINGS[verdict]}</li>`,
  );
  return html`<ul class="legend">${entries}</ul>`;
}

export function score({ dimensions }: Audit, id: Dimension, log = 0): Markup {
  const points = dimensions[id].score;
  return html`<div class="meter score" data-log="${log}" data-score="${id}"><span>${points ?? "no score"}</span>${svgBar(points ?? 0, 100)}</div>`;
}

export function dimensionsSection(audit: Audit, exact: boolean): Section {
  const card = (id: Dimension) => {
    const evidence = audit.evidence
      .filter(({ dimension }) => dimension === id)
      .map((entry) => entry.id);
    return html`<div class="card dimension">
      <h3>${sentence(id)}</h3>
      ${score(audit, id)}
      <p class="quiet">${DIMENSIONS[id]}</p>
      ${chips(evidence, [audit])}
    </div>`;
  };
  return {
    id: "dimensions",
    name: "Dimensions",
    title: "Six dimensions",
    lead: chipsLead(exact),
    body: html`<div class="cards">${DIMENSION_IDS.map(card)}</div>`,
  };
}
