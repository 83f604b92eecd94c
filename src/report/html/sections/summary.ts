import type { Audit, QuestionResult } from "../../../audit/audit-schema.ts";
import { formatNumber, plural } from "../../../catalog/says.ts";
import { describeLog, gapText, keyQuestions, unknownTypes } from "../../words/audit.ts";
import { schemaNotes, schemaNotices } from "../../words/schema.ts";
import { type Content, html, type Markup } from "../markup.ts";
import type { Section } from "../parts.ts";
import {
  asCaptured,
  citations,
  codes,
  follows,
  isStuck,
  list,
  mark,
  prose,
  questionLink,
  shareOfRuns,
  summaryOf,
} from "../parts.ts";
import { fixesOf } from "./fixes.ts";
import { verdictCounts, verdictStrip } from "./verdicts.ts";

/** A log by its file, or by the folder that holds all of them. `files` has its first and last. */
export function logName(
  { log, schema, questions }: Audit,
  files?: readonly string[],
): string | undefined {
  if (log.records === 0) return schema?.file;
  const [first = questions.flatMap((result) => result.citations)[0]?.file, last] = files ?? [];
  if (first === undefined || log.files <= 1) return first;
  const parts = first.split(/(?<=[/\\])/);
  const folders = parts.map((_, at) => parts.slice(0, at).join(""));
  const folder = folders.findLast((start) => start.length > 1 && last?.startsWith(start));
  return folder ?? `${first} and ${plural(log.files - 1, "more file")}`;
}

function keyQuestion(result: QuestionResult, audit: Audit): Markup {
  const [gap] = result.missing;
  const why = gap && html`<p class="quiet">${prose(gapText(gap, audit.log.runs))}</p>`;
  return html`<li class="marked" ${follows(result)}>
    ${mark(result.verdict)}
    <div>
      <div class="with-share"><b>${questionLink(result.id, result.ask)}</b>${shareOfRuns(result)}</div>
      ${asCaptured(html`<p>${summaryOf(result)}</p>${why}`)}
    </div>
  </li>`;
}

/** It holds every other question, since a chip can make any unknown. The style sheet shows those that are. */
function otherUnknowns({ questions, log }: Audit, key: readonly QuestionResult[]): Markup {
  const others = questions
    .filter((result) => !key.includes(result))
    .sort((a, b) => a.runs.answered - b.runs.answered);
  const item = (result: QuestionResult) =>
    html`<li class="marked" ${follows(result)}>
      ${mark(result.verdict)}
      <div class="with-share">${questionLink(result.id, result.ask)}${shareOfRuns(result)}</div>
    </li>`;
  return html`<div class="card" id="unknowns" ${others.every(({ verdict }) => verdict !== "unknown") && html`hidden`}>
    <h2>${log.runs > 1 ? html`What else some runs cannot answer <span class="quiet">with the share that can</span>` : "What else it cannot answer"}</h2>
    <ul class="columns">${others.map(item)}</ul>
  </div>`;
}

/** The calls that never ended, which is what the reader of a killed run wants first. */
const whereStuck = (result: QuestionResult) =>
  html`<div ${follows(result)}><b>${questionLink(result.id, result.ask)}</b> ${asCaptured([summaryOf(result), citations(result.citations)])}</div>`;

/** The first screen: what can and cannot be answered, and the fixes that would earn most. */
export function summary(audit: Audit, highlights: Content): Markup {
  const { log, without, warnings, questions } = audit;
  const key = keyQuestions(audit);
  const notices = [
    ...(log.runs === 1 ? questions.filter(isStuck).map(whereStuck) : []),
    without.length > 0 && html`Audited as if it lacked ${codes(without)}.`,
    questions.some(({ soFar }) => soFar) &&
      `Work was still going on${log.runs > 1 ? " in some runs" : ""} when the log ended, so answers are “so far”.`,
    ...schemaNotices(audit),
    ...warnings,
  ].filter(Boolean);
  return html`<p class="lead">${describeLog(audit)}</p>
    ${list(notices, "notices")}
    ${log.runs > 1 && html`<p class="quiet">Each block is a question, filled to the share of runs that hold its evidence.</p>`}
    ${verdictStrip(audit)}
    ${verdictCounts(audit, 0, true)}
    ${highlights}
    <div class="pair">
      <div class="card">
        <h2>Key questions</h2>
        <ul class="stack">${key.map((result) => keyQuestion(result, audit))}</ul>
      </div>
      <div class="card">
        <h2>What would answer more <span class="quiet">questions gained${log.runs > 1 && " per run"}</span></h2>
        ${fixesOf(audit)}
      </div>
    </div>
    ${otherUnknowns(audit, key)}`;
}

const MOST_TYPES = 20;

function whatWasRead({ log }: Audit): Content {
  const types = unknownTypes(log)
    .slice(0, MOST_TYPES)
    .map(([type, count]) => `${type} (${formatNumber(count)})`);
  const facts = [
    `${plural(log.records, "record")} in ${plural(log.files, "file")}.`,
    ...log.schemes.map(({ title, runs }) => `${title}: ${plural(runs, "run")}.`),
    [`${plural(log.damaged, "damaged line")}.`, citations(log.damagedAt)],
    log.copiedFiles !== undefined &&
      `${plural(log.copiedFiles, "file")} not read, as each is the start of another.`,
    log.skippedFiles > 0 && `${plural(log.skippedFiles, "file")} that no format recognises.`,
    types.length > 0 && `Record types that the reader does not know: ${types.join(", ")}.`,
  ];
  return log.records > 0 && html`<h3>What was read</h3>${list(facts.filter(Boolean), "notes")}`;
}

/** The schemes of one format share most of their blind spots, and each is said once. */
function blindSpots({ log: { schemes } }: Audit): Content[] {
  return schemes.map(({ title, blindSpots: own }, index) => {
    const said = schemes.slice(0, index).flatMap((earlier) => earlier.blindSpots);
    const spots = own.filter((spot) => !said.includes(spot));
    return spots.length > 0 && html`<h3>${title}: blind spots</h3>${list(spots, "notes")}`;
  });
}

export function aboutSection(audit: Audit): Section {
  const notes = schemaNotes(audit).map(
    ({ title, items }) => html`<h3>${title}</h3>${list(items, "notes")}`,
  );
  const parts = [whatWasRead(audit), ...notes, ...blindSpots(audit)].filter(Boolean);
  const what = audit.log.records > 0 ? "log" : "scheme";
  return {
    id: "log",
    name: `The ${what}`,
    title: `About the ${what}`,
    body: parts.length > 0 && parts,
  };
}
