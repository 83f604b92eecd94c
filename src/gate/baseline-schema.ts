import * as z from "zod";
import { VERDICTS } from "../catalog/verdict.ts";
import { CAUSES, type Cause } from "../model/cell.ts";
import { EVIDENCE_IDS } from "../model/evidence.ts";
import { VALUE_TYPES } from "./census/counts.ts";

const names = z.array(z.string());
const evidenceId = z.enum(EVIDENCE_IDS);
const fields = z.record(z.string(), z.enum(VALUE_TYPES)).optional();

const evidence = z.strictObject({
  held: z
    .enum(["all", "some", "none", "untried"])
    .describe("Which records had it, accidents aside; `untried` if nothing called for it."),
  gaps: z
    .array(z.enum(Object.keys(CAUSES) as Cause[]))
    .optional()
    .describe("Why the others lacked it."),
  faults: names.optional().describe("In a schema, each such cause with the field that has it."),
});

const event = z.strictObject({
  always: fields.describe("Fields that are read, and that had a value wherever they could."),
  mostly: fields.describe("Amounts that most records had."),
  nullable: fields.describe("Mapped fields whose key was always there, at times with no value."),
  sometimes: fields,
  others: names.optional().describe("The keys beside them, by which a new key is known."),
  signs: z
    .record(z.string(), names)
    .optional()
    .describe("For a field that is only sometimes there, what never came without it."),
});

const support = z.strictObject({
  fields: names.describe("Without all of these, or with another value of a type, answers change."),
  event: z.string().optional().describe("The kind of record that they are taken from; else all."),
  evidence: z.array(evidenceId),
  silently: names
    .optional()
    .describe("Questions whose answer then changes with no gap to show for it."),
});

const format = z.strictObject({
  events: z
    .record(z.string(), event)
    .describe("Each kind of record or list item, with its fields."),
  supports: z.array(support).describe("What the answers were seen to rest on."),
  uncapped: names.describe("Fields of text that showed no length limit."),
  swallowed: z
    .record(z.string(), names)
    .optional()
    .describe("For a mapped status, the doubtful words that its `otherwise` read."),
});

export const baselineSchema = z.strictObject({
  version: z.literal(1),
  source: z.enum(["log", "schema"]),
  schemes: names,
  questions: z.record(z.string(), z.enum(VERDICTS)),
  evidence: z.partialRecord(evidenceId, evidence),
  formats: z.record(z.string(), format),
  declared: z.record(z.string(), names).optional().describe("A schema's fields, by event type."),
});

export type Baseline = z.output<typeof baselineSchema>;
export type EvidenceBaseline = z.output<typeof evidence>;
export type FormatBaseline = z.output<typeof format>;
export type EventBaseline = z.output<typeof event>;
export type Support = z.output<typeof support>;
