import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import { unique } from "../../model/collections.ts";
import { aboutEvidence, DIMENSION_IDS, DIMENSIONS } from "../../model/evidence.ts";
import { coverageText, describeLog, evidenceIn } from "../words/audit.ts";
import {
  alignQuestions,
  comparisonHeadline,
  comparisonNotices,
  type NamedAudit,
} from "../words/comparison.ts";
import type { RunDetails } from "./details.ts";
import { renderDocument } from "./document.ts";
import { html } from "./markup.ts";
import {
  asCaptured,
  codes,
  follows,
  list,
  mark,
  meter,
  row,
  shareOfRuns,
  summaryOf,
  table,
} from "./parts.ts";
import { fixesOf } from "./sections/fixes.ts";
import {
  chips,
  chipsLead,
  liveHeadline,
  score,
  verdictCounts,
  verdictKey,
  verdictStrip,
} from "./sections/verdicts.ts";
import { whatIfLog } from "./what-if-log.ts";

interface ComparedAudit extends NamedAudit {
  details?: RunDetails;
}

/** For what the script does not sort again when a chip is switched. */
const AS_CAPTURED = html`<span class="if-switched">, as captured</span>`;

/** What a side with no log is worth beside a real one. */
const CAVEATS = {
  log: undefined,
  format: "At best. No log was read.",
  schema: "What every valid log would answer. No log was read.",
};

const card = ({ name, audit, kind = "log" }: ComparedAudit, log: number) =>
  html`<div class="card ${CAVEATS[kind] && "supposed"}">
    <h2>${name}</h2>
    <p><b>${liveHeadline(audit, log)}</b></p>
    ${CAVEATS[kind] && html`<p class="caveat">${CAVEATS[kind]}</p>`}
    ${verdictStrip(audit, log)}
    ${verdictCounts(audit, log)}
    <p class="quiet">${describeLog(audit)}</p>
  </div>`;

function resultCell(result: QuestionResult | undefined, log: number) {
  if (!result) return "not asked";
  const lacks = evidenceIn(result.missing);
  const why = lacks.length > 0 && html`<p class="quiet">Lacks ${codes(lacks)}</p>`;
  return html`<div class="marked" ${follows(result, log)}>
    ${mark(result.verdict)}<div>${shareOfRuns(result)}${asCaptured(html`<p>${summaryOf(result)}</p>${why}`)}</div>
  </div>`;
}

function coverageCell({ evidence }: Audit, id: string) {
  const entry = evidence.find((own) => own.id === id);
  if (!entry?.applicable) return "–";
  return meter(coverageText(entry), entry.usable, entry.applicable);
}

/** Several audits side by side. Chips are exact for those that come with the details of their runs. */
export function renderHtmlComparison(audits: readonly ComparedAudit[]): string {
  const plain = audits.map(({ audit }) => audit);
  const sideBySide = (label: string, rows: readonly ReturnType<typeof row>[]) =>
    rows.length > 0 &&
    html`<div class="card">${table(label, [label, ...audits.map(({ name, kind }) => (kind === "format" ? `${name}, at best` : name))], rows, "even")}</div>`;
  const questions = alignQuestions(audits);
  const asked = (label: string, differing: boolean) =>
    sideBySide(
      label,
      questions
        .filter(({ differs }) => differs === differing)
        .map(({ id, ask, results }) =>
          row(
            html`<span id="q-${id}">${ask}</span><br><code>${id}</code>`,
            results.map(resultCell),
          ),
        ),
    );
  const scores = DIMENSION_IDS.map((id) =>
    row(
      html`${id}<p class="quiet">${DIMENSIONS[id]}</p>`,
      plain.map((audit, log) => score(audit, id, log)),
    ),
  );
  const ids = unique(plain.flatMap(({ evidence }) => evidence.map(({ id }) => id)));
  const coverage = ids
    .filter((id) =>
      plain.some(({ evidence }) => evidence.some((own) => own.id === id && own.applicable > 0)),
    )
    .map((id) =>
      row(
        html`<code>${id}</code><p class="quiet">${aboutEvidence(id).holds}</p>`,
        plain.map((audit) => coverageCell(audit, id)),
      ),
    );

  return renderDocument({
    title: comparisonHeadline(audits),
    heading: [comparisonHeadline(audits), AS_CAPTURED],
    summary: [
      list(comparisonNotices(audits), "notices"),
      html`<div class="cards">${audits.map(card)}</div>`,
      verdictKey(),
    ],
    sections: [
      {
        id: "differences",
        name: "Differences",
        title: ["Where they differ", AS_CAPTURED],
        body: asked("Question", true),
      },
      {
        id: "fixes",
        name: "Fixes",
        title: "What would answer more",
        lead: "In questions per run.",
        body: html`<div class="cards">${audits.map(({ name, audit }, log) => html`<div class="card"><h3>${name}</h3>${fixesOf(audit, log)}</div>`)}</div>`,
      },
      {
        id: "dimensions",
        name: "Dimensions",
        title: "Six dimensions",
        lead: chipsLead(audits.every(({ details }) => details)),
        body: [chips(ids, plain), sideBySide("Dimension", scores)],
      },
      {
        id: "evidence",
        name: "Evidence",
        title: ["The evidence that each holds", AS_CAPTURED],
        lead: "The share of records in which it is usable; a dash where no record needs it.",
        body: sideBySide("Evidence", coverage),
      },
      {
        id: "agreements",
        name: "Agreements",
        title: ["Where they agree", AS_CAPTURED],
        body: asked("Question", false),
      },
    ],
    data: { logs: audits.map(({ audit, details }) => whatIfLog(audit, details)) },
  });
}
