import type { QuestionResult } from "../../audit/audit-schema.ts";
import type { Verdict } from "../../catalog/verdict.ts";
import type { Position } from "../../model/facts.ts";
import { share, VERDICT_NAMES } from "../words/audit.ts";
import { cite } from "../words/citations.ts";
import { type Content, html, joined, type Markup } from "./markup.ts";

// The small pieces that several sections share.

export interface Section {
  id: string;
  /** Its name in the table of contents. */
  name: string;
  title: Content;
  lead?: Content;
  body: Content;
}

/** Attributes that tie an element to a question, so that the script keeps it up to date. */
export const follows = ({ id, verdict }: { id: string; verdict: Verdict }, log = 0): Markup =>
  html`data-log="${log}" data-question="${id}" data-verdict="${verdict}"`;

/** The style sheet draws it, by the verdict of an element around it. */
export const SIGN: Markup = html`<span class="mark" aria-hidden="true"></span>`;

/** The verdict of the question that an element around it follows, as a sign and in words. */
export const mark = (verdict: Verdict): Markup =>
  html`${SIGN}<span class="unseen"><span data-verdict-name>${VERDICT_NAMES[verdict]}</span>: </span>`;

/** What holds for the log as captured. The script swaps it for a note when a switch bears on it. */
export const asCaptured = (content: Content): Markup =>
  html`<div class="as-captured">${content}</div><p class="what-if" hidden></p>`;

export const questionLink = (id: string, text: string): Markup =>
  html`<a href="#q-${id}">${text}</a>`;

export const codes = (ids: readonly string[]): Content =>
  joined(ids.map((id) => html`<code>${id}</code>`));

/** A sentence of ours, with what stands between backticks as code. */
export const prose = (text: string): Content =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

export const folded = (label: string, content: Content): Markup =>
  html`<details><summary>${label}</summary>${content}</details>`;

/** An ISO time to the minute. */
export const timeText = (time: string): string => time.replace(/T(\d+:\d+).*/, " $1");

/** Whether this is the question on calls with no result, and there are some. */
export const isStuck = ({ id, exercised }: QuestionResult): boolean =>
  id === "unfinished-calls" && exercised;

export const citations = (places: readonly Position[], most = 4): Content =>
  places[0] && html` <cite title="${places[0].file}">${cite(places, most)}</cite>`;

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A result in a line. One with figures may open with a name from the log, whose case must stay. */
export const summaryOf = ({ summary, verdict, exercised }: QuestionResult): string =>
  verdict === "unknown" || !exercised ? sentence(summary) : summary;

export const percent = (part: number, whole: number): string =>
  `${whole > 0 ? Number(((100 * part) / whole).toFixed(3)) : 0}%`;

/** A bar for a figure that stands beside it in words. The hatched rest of an `open` one is unknown. */
export const svgBar = (part: number, whole: number, open = false): Markup =>
  html`<svg class="bar" aria-hidden="true"><rect class="${open ? "hatched" : "track"}" width="100%" height="100%"/><rect class="fill" width="${percent(part, whole)}" height="100%"/></svg>`;

export const meter = (text: string, part: number, whole: number, kind = ""): Markup =>
  html`<div class="meter ${kind}"><span>${text}</span>${svgBar(part, whole)}</div>`;

/** Of many runs, the share that can answer a question. An element around it must follow the question. */
export const shareOfRuns = ({ runs: { answered, total } }: QuestionResult): Content =>
  total > 1 && meter(share(answered, total), answered, total, "share");

/** A frame in which a table scrolls, by keyboard too, while its headings stay in view. */
export const scrolling = (label: string, content: Content): Markup =>
  html`<div class="scroll" role="group" aria-label="${label}" tabindex="0">${content}</div>`;

export const table = (label: string, head: readonly Content[], rows: Content, kind = ""): Markup =>
  scrolling(
    label,
    html`<table class="${kind}">
      <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
      <tbody>${rows}</tbody>
    </table>`,
  );

export const row = (heading: Content, cells: readonly Content[]): Markup =>
  html`<tr><th scope="row">${heading}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;

export const list = (items: readonly Content[], kind = ""): Content =>
  items.length > 0 &&
  html`<ul class="${kind}">${items.map((item) => html`<li>${typeof item === "string" ? prose(item) : item}</li>`)}</ul>`;
