import type {
  Audit,
  EvidenceResult,
  MissingEvidence,
  QuestionResult,
} from "../audit/audit-schema.ts";
import { isObject } from "../input/json.ts";
import { type Cause, RUN_CAUSES } from "../model/cell.ts";
import { unique } from "../model/collections.ts";
import { aboutEvidence, type EvidenceId } from "../model/evidence.ts";
import type { Baseline, EvidenceBaseline, Share } from "./baseline-schema.ts";

// What a baseline keeps of an audit.

/** Every run has these, so evidence for them is always put to the test. */
const IN_EVERY_RUN: readonly string[] = ["run", "session", "event"];

export const gapsOf = (audit: Audit, id: EvidenceId): MissingEvidence[] =>
  [
    ...audit.questions.flatMap(({ missing }) => missing),
    ...audit.evidence.flatMap(({ gaps }) => gaps),
  ].filter(({ evidence }) => evidence === id);

export const faultOf = ({ cause, fields }: MissingEvidence): string => [cause, ...fields].join(" ");

function evidenceBaseline(audit: Audit, result: EvidenceResult): EvidenceBaseline {
  const { id, usable, applicable, promise } = result;
  const all = gapsOf(audit, id);
  const gaps = all.length > 0 ? unique<Cause>(all.map(({ cause }) => cause)) : undefined;
  if (gaps && promise === "possible")
    return { held: "some", gaps, faults: unique(all.map(faultOf)) };
  if (gaps) return { held: usable > 0 ? "some" : "none", gaps };
  return {
    held: applicable > 0 || IN_EVERY_RUN.includes(aboutEvidence(id).per) ? "all" : "untried",
  };
}

/** One run may have several gaps, so `faulty` is an upper bound. Sampling spoils no single run. */
export function shareOfRuns(
  { runs, missing }: QuestionResult,
  isFault = ({ cause }: MissingEvidence) => !RUN_CAUSES[cause],
): Share {
  const faults = missing.filter((gap) => gap.cause !== "sampled" && isFault(gap));
  const hit = faults.reduce((sum, gap) => sum + gap.runs, 0);
  const { total, answered } = runs;
  return { runs: total, answered, faulty: Math.min(hit, total - answered) };
}

export function baselineOf(audit: Audit, source: Baseline["source"]): Baseline {
  const { log, questions, evidence } = audit;
  const shares = questions
    .filter(({ verdict, runs }) => verdict === "unknown" && runs.answered > 0)
    .map((question) => [question.id, shareOfRuns(question)]);
  return {
    version: 2,
    source,
    schemes: log.schemes.map(({ id }) => id),
    questions: Object.fromEntries(questions.map(({ id, verdict }) => [id, verdict])),
    shares: shares.length > 0 ? Object.fromEntries(shares) : undefined,
    evidence: Object.fromEntries(evidence.map((one) => [one.id, evidenceBaseline(audit, one)])),
    formats: {},
  };
}

const isLeaf = (value: unknown): boolean =>
  Array.isArray(value) ? !value.some(isObject) : !isObject(value);

/** Sorted JSON with one question, piece of evidence or group of fields on each line. */
function layOut(value: unknown, indent: string): string {
  if (!isObject(value) && !Array.isArray(value)) return JSON.stringify(value);
  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => layOut(item, inner)).sort()
    : Object.entries(value)
        .filter(([, member]) => member !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, member]) => `${JSON.stringify(key)}: ${layOut(member, inner)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inline = Array.isArray(value) || indent.length > 2;
  return parts.length === 0 || (inline && Object.values(value).every(isLeaf))
    ? `${open}${parts.join(", ")}${close}`
    : `${open}\n${parts.map((part) => inner + part).join(",\n")}\n${indent}${close}`;
}

export const baselineText = (baseline: Baseline): string => `${layOut(baseline, "")}\n`;
