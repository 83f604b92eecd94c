export type {
  Audit,
  EvidenceResult,
  Figures,
  Fix,
  MissingEvidence,
  QuestionResult,
  RunVerdicts,
} from "./audit/audit-schema.ts";
export { type AuditOptions, audit, type LogSource } from "./audit/auditor.ts";
export { type ExampleResult, runExamples } from "./audit/examples.ts";
export type { Builder } from "./builder/builder.ts";
export { ANTHROPIC_USAGE, finishOf, OPENAI_USAGE } from "./builder/providers.ts";
export type { SessionBuilder } from "./builder/session-builder.ts";
export { readUsage, type UsageLayout } from "./builder/usage.ts";
export { asId as readId, time as readTime } from "./builder/values.ts";
export { type CatalogOptions, loadCatalog } from "./catalog/catalog.ts";
export type { Question } from "./catalog/question.ts";
export type { Verdict } from "./catalog/verdict.ts";
export { checkFormat, type Sample } from "./conformance/check-format.ts";
export { defineFormat, type FormatDefinition } from "./formats/define.ts";
export type { Format } from "./formats/format.ts";
export { type CheckOptions, type CheckSource, check } from "./gate/check.ts";
export type { Finding, GateQuestion, GateResult } from "./gate/finding.ts";
export type { GateOutcome } from "./gate/options.ts";
export { DIMENSIONS, type Dimension, EVIDENCE, type EvidenceId } from "./model/evidence.ts";
export { UserError } from "./model/user-error.ts";
export { type ReportFormat, render } from "./report/render.ts";
export { auditSchema } from "./schema/index.ts";
