import type {
  Audit,
  Figures,
  MissingEvidence,
  QuestionResult,
} from "../../../audit/audit-schema.ts";
import { groupOf } from "../../../catalog/catalog.ts";
import { isCore } from "../../../catalog/question.ts";
import { formatNumber, plural } from "../../../catalog/says.ts";
import type { Scalar } from "../../../catalog/selection.ts";
import type { Item } from "../../../catalog/subtotal.ts";
import { neededEvidence } from "../../../catalog/verdict.ts";
import { unique } from "../../../model/collections.ts";
import { DIMENSION_IDS, type EvidenceId } from "../../../model/evidence.ts";
import { gapText, NEED_NAMES, sourcesOf, VERDICT_NAMES } from "../../words/audit.ts";
import { type Content, html, joined } from "../markup.ts";
import type { Section } from "../parts.ts";
import {
  asCaptured,
  citations,
  folded,
  follows,
  list,
  mark,
  prose,
  questionLink,
  SIGN,
  sentence,
  shareOfRuns,
  summaryOf,
  table,
} from "../parts.ts";

const MOST_ROWS = 12;

/** Small amounts, such as costs, keep their digits. */
function scalar(value: Scalar | undefined): string {
  if (value === null || value === undefined) return "–";
  if (typeof value !== "number") return String(value);
  return Math.abs(value) < 1 ? String(Number(value.toPrecision(3))) : formatNumber(value);
}

function items(name: string, rows: readonly Item[]): Content {
  const columns = unique(rows.flatMap(Object.keys)).filter(
    (column) => column !== "file" && column !== "line",
  );
  const line = (item: Item) =>
    html`<tr>${columns.map((column) => html`<td>${scalar(item[column])}</td>`)}<td>${citations([{ file: String(item.file), line: Number(item.line) }])}</td></tr>`;
  return table(name, [...columns, "where"], rows.map(line));
}

function figure(name: string, value: Figures[string]): Content {
  if (value === null) return "unknown";
  if (typeof value === "number") return scalar(value);
  const entries: (Scalar | Item)[] = Array.isArray(value)
    ? value
    : Object.entries(value).map(([key, amount]) => `${key} ${scalar(amount)}`);
  if (entries.length === 0) return "none";
  const shown = entries.slice(0, MOST_ROWS);
  const rows = shown.filter((entry): entry is Item => typeof entry === "object" && entry !== null);
  return [
    rows.length > 0 ? items(name, rows) : joined((shown as Scalar[]).map(scalar)),
    entries.length > MOST_ROWS && html` <span class="quiet">and more, in the JSON report</span>`,
  ];
}

function definitions(title: string | false, values?: Figures, exact: string[] = []): Content {
  const entry = ([name, value]: [string, Figures[string]]) =>
    html`<dt>${name}</dt><dd>${figure(name, value)}${exact.includes(name) && " (exact)"}</dd>`;
  return (
    values && html`${title && html`<h5>${title}</h5>`}<dl>${Object.entries(values).map(entry)}</dl>`
  );
}

/** A question's definition and all of its figures, folded away. */
function figures(result: QuestionResult): Content {
  const { means, answer, facts, atLeast, exact, ofAnsweredRuns } = result;
  const some = answer ?? facts ?? atLeast ?? ofAnsweredRuns;
  return (
    (some || means) &&
    html`<details>
      <summary>${some ? "Figures" : "Definition"}</summary>
      ${means && html`<p class="quiet">${prose(means)}</p>`}
      ${definitions(false, answer ?? facts)}
      ${definitions("Over the answered runs", ofAnsweredRuns)}
      ${definitions("At least", atLeast, exact)}
    </details>`
  );
}

const OPEN_GAPS = { oneRun: 3, manyRuns: 1 };
const MOST_GAPS = 10;

/** The questions by group, in the catalog's order, which the core ones at its head would upset. */
export function inGroups(questions: readonly QuestionResult[]): [string, QuestionResult[]][] {
  const others = questions.filter((result) => !isCore(result));
  return unique([...others, ...questions].map(groupOf)).map((group) => [
    group,
    questions.filter((result) => groupOf(result) === group),
  ]);
}

const gap = (missing: MissingEvidence, audit: Audit) =>
  html`<p><code>${missing.evidence}</code> <span class="quiet">${missing.reason.replace("-", " ")}</span></p>
    <p>${prose(gapText(missing, audit.log.runs))}${missing.cause !== "never" && citations(missing.citations, 2)}</p>
    <p class="quiet"><b>Fix</b> ${prose(missing.fix)}</p>`;

/** Many runs share most of their gaps among all questions, so all but the main one are folded. */
function gaps(missing: readonly MissingEvidence[], audit: Audit) {
  const open = audit.log.runs > 1 ? OPEN_GAPS.manyRuns : OPEN_GAPS.oneRun;
  const items = missing.slice(0, MOST_GAPS).map((each) => gap(each, audit));
  const rest = [
    list(items.slice(open), "gaps"),
    missing.length > MOST_GAPS && html`<p class="quiet">The JSON report has the rest.</p>`,
  ];
  return [
    list(items.slice(0, open), "gaps"),
    missing.length > open && folded(plural(missing.length - open, "more gap"), rest),
  ];
}

function question(result: QuestionResult, audit: Audit) {
  const { id, ask, verdict, exercised, interpret, missing } = result;
  const known = verdict !== "unknown";
  const body = html`<p class="answer">${summaryOf(result)}${citations(sourcesOf(result))}</p>
    ${known && !exercised && audit.log.records > 0 && html`<p class="quiet">Not exercised: the format can record this, and the log holds no case of it.</p>`}
    ${known && exercised && interpret && html`<p class="weigh"><b>To weigh</b> ${prose(interpret)}</p>`}
    ${gaps(missing, audit)}
    ${figures(result)}`;
  return html`<article class="question" id="q-${id}" ${follows(result)}>
    <div class="marked">
      ${SIGN}
      <div>
        <h4>${ask}</h4>
        <p class="quiet"><span class="verdict" data-verdict-name>${VERDICT_NAMES[verdict]}</span> · ${id}</p>
        ${shareOfRuns(result)}
      </div>
    </div>
    <div>${asCaptured(body)}</div>
  </article>`;
}

export const questionsSection = (audit: Audit): Section => ({
  id: "questions",
  name: "Questions",
  title: "Every question",
  lead: [
    audit.log.records > 0 && "Each answer cites the file and line that it comes from. ",
    "Each unknown says what is missing, and how to get it.",
    audit.log.runs > 1 &&
      " A question is unknown if any run cannot answer it, and its bar is the share of runs that can.",
  ],
  body: inGroups(audit.questions).map(
    ([group, results]) =>
      html`<h3>${sentence(group)}</h3><div class="card">${results.map((result) => question(result, audit))}</div>`,
  ),
});

function cell({ needs, missing }: QuestionResult, id: EvidenceId) {
  const lacks = missing.some(({ evidence }) => evidence === id);
  if (!lacks && !neededEvidence(needs).includes(id)) return html`<td></td>`;
  const met = needs.all.includes(id) ? "needs" : "may";
  const need = lacks ? "lacks" : met;
  return html`<td><span role="img" aria-label="${NEED_NAMES[need]}" data-dot="${need}" data-needs="${id}" data-met="${met}"></span></td>`;
}

export function matrixSection({ questions, evidence }: Audit): Section {
  const barring = new Set(questions.flatMap(({ missing }) => missing.map((gap) => gap.evidence)));
  const columns = evidence.filter(({ id, needed }) => needed || barring.has(id));
  const spans = DIMENSION_IDS.map((id) => ({
    id,
    span: columns.filter(({ dimension }) => dimension === id).length,
  })).filter(({ span }) => span > 0);
  const line = (result: QuestionResult) =>
    html`<tr ${follows(result)}><th scope="row">${mark(result.verdict)}${questionLink(result.id, result.id)}</th>${columns.map(({ id }) => cell(result, id))}</tr>`;
  const key = Object.entries(NEED_NAMES).map(
    ([need, name]) => html`<li><span data-dot="${need}"></span>${name}</li>`,
  );
  return {
    id: "matrix",
    name: "Matrix",
    title: "Questions against evidence",
    lead: "Read across for what a question needs, and down for what rests on a piece of evidence.",
    body: html`<ul class="legend">${key}</ul>
      <div class="card"><div class="scroll" role="group" aria-labelledby="matrix-title" tabindex="0">
        <table class="matrix">
          <colgroup></colgroup>${spans.map(({ span }) => html`<colgroup span="${span}"></colgroup>`)}
          <thead>
            <tr><td></td>${spans.map(({ id, span }) => html`<th scope="colgroup" colspan="${span}">${id}</th>`)}</tr>
            <tr><td></td>${columns.map(({ id }) => html`<th scope="col"><span>${id}</span></th>`)}</tr>
          </thead>
          ${inGroups(questions).map(([, results]) => html`<tbody>${results.map(line)}</tbody>`)}
        </table>
      </div></div>`,
  };
}
