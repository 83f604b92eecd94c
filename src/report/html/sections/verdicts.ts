import type { Audit } from "../../../audit/audit-schema.ts";
import { VERDICTS, type Verdict, verdictGiven } from "../../../catalog/verdict.ts";
import type { Dimension, EvidenceId } from "../../../model/evidence.ts";
import {
  aboutEvidence,
  BEYOND_ANY_CAPTURE,
  DIMENSION_IDS,
  DIMENSIONS,
} from "../../../model/evidence.ts";
import { headline, meanText, share, VERDICT_NAMES } from "../../words/audit.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { follows, percent, type Section, SIGN, sentence, svgBar } from "../parts.ts";

/** `taps` is what each tap does, before the last one puts the chip back. */
const STATES = {
  whole: { pressed: "true", taps: "off" },
  partial: { pressed: "mixed", taps: "off on" },
  missing: { pressed: "false", taps: "on off" },
};

/** How much of a piece of evidence some audits hold. */
function holding(id: EvidenceId, audits: readonly Audit[]) {
  const entries = audits.flatMap(({ evidence }) => evidence.filter((entry) => entry.id === id));
  const usable = entries.reduce((total, entry) => total + entry.usable, 0);
  const applicable = entries.reduce((total, entry) => total + entry.applicable, 0);
  const gaps = audits.flatMap(({ questions }) =>
    questions.flatMap(({ missing }) => missing.filter(({ evidence }) => evidence === id)),
  );
  const lacking = usable > 0 ? "partial" : "missing";
  const state: keyof typeof STATES = usable === applicable && gaps.length === 0 ? "whole" : lacking;
  // Evidence that only these records lack can still be switched off, since other answers may rest
  // on it.
  const isNowhere =
    gaps.length > 0 && gaps.every(({ cause }) => cause === "never" || cause === "switched-off");
  const { pressed, taps } = STATES[state];
  return {
    pressed,
    taps: state === "missing" && isNowhere && audits.length === 1 ? "on" : taps,
    usable,
    applicable,
  };
}

/** A switch for each piece of evidence. They are disabled until the script runs. */
export function chips(ids: readonly EvidenceId[], audits: readonly Audit[]): Markup {
  const chip = (id: EvidenceId) => {
    const { pressed, taps, usable, applicable } = holding(id, audits);
    const partly = usable > 0 && usable < applicable && audits.length === 1;
    return html`<button type="button" class="chip" disabled aria-pressed="${pressed}" data-evidence="${id}" data-records="${applicable}" data-taps="${taps}" title="${sentence(aboutEvidence(id).holds)}">${id}${partly && html` <small>${share(usable, applicable)}</small>`}</button>`;
  };
  return html`<div class="chips">${ids.filter((id) => id !== BEYOND_ANY_CAPTURE).map(chip)}<button type="button" class="reset" hidden>Reset</button></div>`;
}

/** `exact` says whether the runs themselves were there to judge again. */
export const chipsLead = (exact: boolean): Content => [
  "A score is the share of the needed evidence that is usable, from 0 to 100. Each chip is a piece of evidence: a full dot if it is all there, half if in part, empty if missing, grey if no record needs it. ",
  html`<b class="scripted">Tap one off to see what rests on it, or tap a missing one on to see what it would answer.</b>`,
  !exact &&
    html`<span class="scripted"> With no log to judge again, the chips assume that an answer rests on all the evidence that could bear on it.</span>`,
];

const SHOWN: Verdict[] = ["answered", "requires-interpretation", "unknown"];

const MEANINGS: Record<Verdict, string> = {
  answered: "The log holds all the evidence that the answer needs.",
  "requires-interpretation": "The facts are there, but the question is about intent or value.",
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

/** How many questions have a verdict. For many runs it is the mean per run. */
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
      <p>${SIGN}<b data-log="${log}" data-count="${verdict}">${countOf(verdict, audit)}</b> ${VERDICT_NAMES[verdict]}${audit.log.runs > 1 && " per run"}</p>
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
