import type { Audit } from "../audit/audit-schema.ts";
import type { AuditOptions } from "../audit/auditor.ts";
import { scoreDimensions } from "../audit/scores.ts";
import { loadCatalog } from "../catalog/catalog.ts";
import { unique } from "../model/collections.ts";
import { auditSchemaFor, type SchemaAudit } from "../schema/audit-event-schema.ts";
import { readEventSchema } from "../schema/schema-file.ts";
import { baselineOf, baselineText } from "./baseline.ts";
import type { Baseline } from "./baseline-schema.ts";
import { type Finding, note } from "./finding.ts";
import { judge } from "./judge.ts";
import { lossesSince } from "./losses.ts";
import { baselineFor, type GateOptions, type GateOutcome } from "./options.ts";
import { redraftedRenames, withLikelyCause } from "./schema-renames.ts";

interface SchemaGateOptions extends GateOptions {
  /** An older schema to compare with, in place of a baseline. */
  against?: string;
}

const schemaBaseline = ({ audit, eventTypes }: SchemaAudit): Baseline => ({
  ...baselineOf(audit, "schema"),
  declared: Object.fromEntries(
    eventTypes.map(({ name, fields }) => [name, fields.map(({ path }) => path)]),
  ),
});

/** One finding for a fault that spoils several pieces of evidence. */
function merged(findings: readonly Finding[]): Finding[] {
  const all = new Map<string, Finding>();
  for (const finding of findings) {
    const first = all.get(finding.message) ?? finding;
    const questions = unique([...first.questions, ...finding.questions]);
    all.set(finding.message, {
      ...first,
      questions,
      evidence: unique([...first.evidence, ...finding.evidence]),
    });
  }
  return [...all.values()];
}

function harmlessRemovals(before: Baseline, now: Baseline, lost: readonly Finding[]): Finding[] {
  const paths = ({ declared = {} }: Baseline) => unique(Object.values(declared).flat());
  if (lost.length > 0) return [];
  return paths(before)
    .filter((path) => !paths(now).includes(path))
    .map((path) =>
      note("field-gone", `${path} has gone from the schema, and no answer with it`, {
        fields: [path],
      }),
    );
}

/**
 * Takes losses from the audit by the older schema's drafted mapping, and gains from the audit by
 * the newer schema's own.
 */
function withGains(held: Audit, own: Audit, lost: readonly Finding[]): Audit {
  const questions = held.questions.map((question, index) => {
    const other = own.questions[index] ?? question;
    const isLost = lost.some((finding) => finding.questions.includes(question.id));
    return isLost || other.verdict === "unknown" ? question : other;
  });
  const evidence = held.evidence.map((one) => {
    const other = own.evidence.find(({ id }) => id === one.id);
    const isLost = lost.some((finding) => finding.evidence.includes(one.id));
    return !isLost && other?.promise === "guaranteed" ? other : one;
  });
  return { ...held, questions, evidence, dimensions: scoreDimensions(evidence) };
}

/** Gates what a JSON Schema promises. For losses, two schemas are held to the older one's mapping. */
export async function checkSchema(
  file: string,
  gating: SchemaGateOptions,
  options: AuditOptions,
): Promise<GateOutcome> {
  const { against, update = false } = gating;
  const questions = await loadCatalog(options);
  const older =
    against === undefined
      ? undefined
      : auditSchemaFor(readEventSchema(against), questions, { ...options, without: [] });
  const { file: source, baseline } = older
    ? { file: against, baseline: schemaBaseline(older) }
    : await baselineFor(gating, "schema");
  const schema = readEventSchema(file);
  const newer = auditSchemaFor(schema, questions, { ...options, mapping: older });
  const taken = schemaBaseline(newer);
  const lost = baseline
    ? [
        ...merged(lossesSince({ audit: newer.audit, baseline })).map((one) =>
          withLikelyCause(one, baseline, taken),
        ),
        ...(newer.drafted && !older ? redraftedRenames(baseline, newer) : []),
      ]
    : [];
  const changes = [...lost, ...(baseline ? harmlessRemovals(baseline, taken, lost) : [])];
  const audit = older?.drafted
    ? withGains(newer.audit, auditSchemaFor(schema, questions, options).audit, lost)
    : newer.audit;
  const result = judge({ audit, questions, baseline, changes }, gating);
  // With no baseline, there is none to update.
  const findings = result.findings.map((one) =>
    older && one.rule === "gain" ? { ...one, fix: undefined } : one,
  );
  return {
    result: { ...result, findings, against: source, updated: update },
    baseline: update ? baselineText(taken) : undefined,
    warnings: [],
  };
}
