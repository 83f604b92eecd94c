import type { Audit } from "../audit/audit-schema.ts";
import type { Question } from "../catalog/question.ts";
import { locatePath, type Mapping, pathsOf } from "../mapping/mapping.ts";
import type { Baseline } from "./baseline-schema.ts";
import { isUnder } from "./census/names.ts";
import { evidenceFailures, gainNotes, luckNotes } from "./compare/evidence-findings.ts";
import {
  type Finding,
  failure,
  type GateQuestion,
  type GateResult,
  type Waiver,
} from "./finding.ts";
import { type Requirements, unmetRequirements } from "./requirements.ts";
import { applyWaivers } from "./waivers.ts";

export interface Policy extends Requirements {
  waivers?: readonly Waiver[];
}

export interface Case {
  audit: Audit;
  questions: readonly Question[];
  baseline: Baseline | undefined;
  /** What the fields of the log or schema show, beyond the audit's gaps. */
  fieldFindings: readonly Finding[];
  /** How a live capture went wrong. No waiver covers that. */
  faults?: readonly string[];
  /** Findings point into it, where it names their field. */
  mapping?: Mapping;
}

const LEVELS = ["failure", "waived", "note"];

function sinceBaseline({ audit, baseline, fieldFindings }: Case): Finding[] {
  if (!baseline) return [];
  const comparison = { audit, baseline };
  const lost = fieldFindings.filter(({ level }) => level === "failure");
  const failures = [...lost, ...evidenceFailures(comparison, lost)];
  const isWhole = failures.length === 0;
  return [
    ...failures,
    ...fieldFindings.filter(({ level }) => level === "note"),
    // A lost field can pass for bad luck, or make an unknown look answered.
    ...(isWhole ? luckNotes(comparison) : []),
    ...gainNotes(comparison).filter(({ rule }) => rule !== "gain" || isWhole),
  ];
}

function inMapping(finding: Finding, mapping: Mapping | undefined): Finding {
  if (!mapping) return finding;
  const mapped = [...pathsOf(mapping).keys()];
  const path = finding.fields
    .map((field) => mapped.find((own) => own === field || isUnder(own, field)))
    .find(Boolean);
  const place = path !== undefined && locatePath(mapping, path);
  return place ? { ...finding, at: { file: mapping.file, line: place.line } } : finding;
}

function statusOf(id: string, findings: readonly Finding[]): GateQuestion["status"] {
  const level = findings.find(({ questions }) => questions.includes(id))?.level;
  if (level === "failure") return "failed";
  return level === "waived" ? "waived" : "passed";
}

/** Holds an audit against a baseline and a policy. */
export function judge(given: Case, policy: Policy): Omit<GateResult, "against" | "updated"> {
  const { audit, questions, baseline, mapping, faults = [] } = given;
  const found = [...sinceBaseline(given), ...unmetRequirements(audit, questions, policy, baseline)];
  const findings = [
    ...faults.map((fault) => failure("capture-failed", fault)),
    ...applyWaivers(found, policy.waivers ?? [], new Date()),
  ]
    .map((finding) => inMapping(finding, mapping))
    .sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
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
