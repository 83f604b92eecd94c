import * as z from "zod";
import { DIMENSION_IDS } from "../model/evidence.ts";
import { evidenceIdSchema, labelsSchema } from "./labels.ts";
import { probeSchema } from "./probe.ts";
import { toolsSchema } from "./tools.ts";

const paths = z.union([z.string().transform((path) => [path]), z.array(z.string())]);

const waiver = z
  .strictObject({
    question: z.string().optional().describe("The id of a question that may be lost."),
    evidence: evidenceIdSchema.optional().describe("Evidence that may be lost."),
    field: z.string().optional().describe("The path of a field that may be lost."),
    reason: z.string().min(1),
    expires: z.iso.date().optional().describe("The last day on which it holds, as 2027-01-31."),
  })
  .refine(({ question, evidence, field }) => question ?? evidence ?? field, {
    error: "it waives nothing; add a question, evidence or field",
  });

export const settingsSchema = z.strictObject({
  version: z.literal(1).optional(),
  logs: paths.optional().describe("Files, folders or globs to read when a command names none."),
  from: z.string().optional().describe("A format's id, a mapping file or a format's module."),
  formats: paths
    .optional()
    .describe("Mappings and modules to add beside the built-in formats. A module is run."),
  schema: z
    .string()
    .optional()
    .describe(
      "The JSON Schema or Weaver registry of the log's events. `check` gates it when there are no `logs`.",
    ),
  questions: paths.optional().describe("Files or folders with questions of your own."),
  only: z.array(z.string()).optional().describe("Ids or groups of the questions to ask."),
  set: z.record(z.string(), z.number()).optional().describe("Limits, as `question.limit: value`."),
  tools: toolsSchema.optional(),
  labels: labelsSchema.optional(),
  prices: z.string().optional().describe("A price file."),
  probe: probeSchema.optional(),
  baseline: z.string().optional().describe("The gate's baseline file."),
  require: z.array(z.string()).optional().describe("Questions or groups that must not be unknown."),
  minScore: z
    .partialRecord(z.enum(DIMENSION_IDS), z.number().min(0).max(100))
    .optional()
    .describe("The lowest score that the gate accepts, by dimension."),
  minRuns: z.int().min(1).optional().describe("The fewest runs that the gate accepts."),
  waivers: z.array(waiver).optional().describe("Losses that the gate lets pass."),
});

export type Settings = z.output<typeof settingsSchema>;
