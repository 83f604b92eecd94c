import type { Audit } from "../audit/audit-schema.ts";
import type { Question } from "../catalog/question.ts";
import { listed, unique } from "../model/collections.ts";
import { EVIDENCE, EVIDENCE_IDS } from "../model/evidence.ts";
import { baselineOf, gapsOf } from "./baseline.ts";
import type { Baseline } from "./baseline-schema.ts";
import type { Finding, GateQuestion, GateResult, Waiver } from "./finding.ts";
import { aboutGap, failure, note } from "./finding.ts";
import { type Comparison, findingsByGap, isGated } from "./losses.ts";
import { type Requirements, unmetRequirements } from "./requirements.ts";

const UPDATE = "Run `answerable check --update` to hold on to it.";

/** What a log that passes left unknown or untested. */
function runNotes(comparison: Comparison): Finding[] {
  const { baseline, audit } = comparison;
  const excused = findingsByGap(
    comparison,
    ({ id, missing }) => (baseline.questions[id] === "unknown" ? [] : missing),
    (gap, questions) =>
      note("accident", `this run's accident: ${gap.message}`, {
        ...aboutGap(gap),
        questions,
        fix: undefined,
      }),
  );
  const now = baselineOf(audit, baseline.source).evidence;
  const untried = EVIDENCE_IDS.filter(
    (id) => now[id]?.held === "untried" && baseline.evidence[id]?.held === "all",
  );
  if (untried.length === 0) return excused;
  const absent = unique(untried.map((id) => EVIDENCE[id].per)).join(", no ");
  const message = `this run had no ${absent}, so ${listed(untried)} went untested`;
  return [...excused, note("untried", message, { evidence: untried })];
}

/** What the log has, or is asked, that the baseline does not know of. */
function gainNotes({ baseline, audit }: Comparison): Finding[] {
  const evidence = audit.evidence
    .filter(({ id, usable }) => usable > 0 && baseline.evidence[id]?.held === "none")
    .filter(({ id }) => gapsOf(audit, id).length === 0)
    .map(({ id }) => id);
  const questions = audit.questions
    .filter(
      ({ id, verdict, exercised }) =>
        (exercised || baseline.source === "schema") &&
        verdict !== "unknown" &&
        baseline.questions[id] === "unknown",
    )
    .map(({ id }) => id);
  const asked = audit.questions.map(({ id }) => id);
  const added = asked.filter((id) => !isGated(id, baseline));
  const dropped = Object.keys(baseline.questions).filter((id) => !asked.includes(id));
  const gains = [
    questions.length > 0 ? `now answered: ${listed(questions)}` : [],
    evidence.length > 0 ? `now recorded: ${listed(evidence)}` : [],
  ].flat();
  return [
    gains.length > 0 ? note("gain", gains.join("; "), { evidence, questions, fix: UPDATE }) : [],
    added.length > 0
      ? note("catalog", `not in the baseline, so not gated: ${listed(added)}`, { fix: UPDATE })
      : [],
    dropped.length > 0 ? note("catalog", `in the baseline, but not asked: ${listed(dropped)}`) : [],
  ].flat();
}

const subjectOf = ({ question, evidence, field }: Waiver) =>
  [question, evidence, field].filter(Boolean).join(" with ");

const applies = ({ question, evidence, field }: Waiver, finding: Finding) =>
  finding.level === "failure" &&
  (question === undefined || finding.questions.includes(question)) &&
  (evidence === undefined || finding.evidence.includes(evidence)) &&
  (field === undefined || finding.fields.includes(field));

/** A waiver of one question leaves a loss standing for the other questions that it hurts. */
function waive(finding: Finding, waiver: Waiver): Finding[] {
  const { question } = waiver;
  const waived: Finding = { ...finding, level: "waived", waiver };
  if (question === undefined) return [waived];
  const others = finding.questions.filter((id) => id !== question);
  const rest = others.length > 0 ? [{ ...finding, questions: others }] : [];
  return [...rest, { ...waived, questions: [question] }];
}

/** Marks the failures that are waived, and reports each waiver that has expired or is not needed. */
function applyWaivers(found: readonly Finding[], waivers: readonly Waiver[], now: Date): Finding[] {
  const today = now.toISOString().slice(0, 10);
  let findings = [...found];
  for (const waiver of waivers) {
    const name = `the waiver of ${subjectOf(waiver)}`;
    if (waiver.expires !== undefined && waiver.expires < today) {
      const fix = "Mend the loss and remove the waiver, or give it a later date.";
      findings.push(note("waiver", `${name} expired on ${waiver.expires}`, { waiver, fix }));
    } else if (found.some((finding) => applies(waiver, finding))) {
      findings = findings.flatMap((finding) =>
        applies(waiver, finding) ? waive(finding, waiver) : finding,
      );
    } else {
      findings.push(
        note("waiver", `${name} is stale: nothing fails without it`, { waiver, fix: "Remove it." }),
      );
    }
  }
  return findings;
}

export interface Policy extends Requirements {
  waivers?: readonly Waiver[];
}

interface GateInput {
  audit: Audit;
  questions: readonly Question[];
  baseline: Baseline | undefined;
  /** How the log or the schema differs from the baseline. */
  changes: readonly Finding[];
  /** How a live capture went wrong. No waiver covers that. */
  faults?: readonly string[];
}

const LEVELS = ["failure", "waived", "note"];

function sinceBaseline({ audit, baseline, changes }: GateInput): Finding[] {
  if (!baseline) return [];
  const comparison = { audit, baseline };
  // After a failure, the notes would mislead: a lost field can look like a run's accident, or like
  // a gain.
  const isWhole = changes.every(({ level }) => level === "note");
  return [
    ...changes,
    ...(isWhole ? runNotes(comparison) : []),
    ...gainNotes(comparison).filter(({ rule }) => rule !== "gain" || isWhole),
  ];
}

function statusOf(id: string, findings: readonly Finding[]): GateQuestion["status"] {
  const level = findings.find(({ questions }) => questions.includes(id))?.level;
  if (level === "failure") return "failed";
  return level === "waived" ? "waived" : "passed";
}

/** Holds an audit against a baseline and a policy. */
export function judge(given: GateInput, policy: Policy): Omit<GateResult, "against" | "updated"> {
  const { audit, questions, baseline, faults = [] } = given;
  const found = [...sinceBaseline(given), ...unmetRequirements(audit, questions, policy, baseline)];
  const findings = [
    ...faults.map((fault) => failure("capture-failed", fault)),
    ...applyWaivers(found, policy.waivers ?? [], new Date()),
  ].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  const verdicts = new Map(Object.entries(baseline?.questions ?? {}));
  return {
    schemaVersion: 1,
    passed: findings.every(({ level }) => level !== "failure"),
    findings,
    questions: audit.questions.map(({ id, ask, groups, verdict }) => ({
      id,
      ask,
      groups,
      verdict,
      was: verdicts.get(id),
      status: statusOf(id, findings),
    })),
    dimensions: audit.dimensions,
  };
}
