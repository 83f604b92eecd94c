import * as z from "zod";
import { toolsSchema } from "../../config/tools.ts";
import { type FieldSpec, RULE_KINDS, type RuleKind } from "../language.ts";
import type { Literal } from "../patterns.ts";
import { common, EVENTS, type FieldName } from "./event-schemas.ts";
import { oneOrMore, path, scalar, scalars } from "./field-schemas.ts";

const each = path.optional().describe("A list, as `steps[]`, or a table, as `usage.*`, of events.");

const when = z
  .union([scalar, z.array(scalar).min(1), z.record(z.string(), scalars.nullable())], {
    error: "write a value of `type`, a list of them, or { path: value }",
  })
  .optional()
  .describe("Which records are this event: values of `type`, or values by path.");

export type WrittenFields = Partial<Record<FieldName, string | string[] | FieldSpec>>;

export interface WrittenRule extends WrittenFields {
  when?: Literal | Literal[] | Record<string, Literal | Literal[] | null>;
  each?: string;
}

const rulesSchema = (kind: RuleKind): z.ZodOptional<z.ZodType<WrittenRule | WrittenRule[]>> =>
  oneOrMore(
    z.strictObject({ when, each, ...EVENTS[kind], ...common }).meta({ id: `${kind}Rule` }),
    "write the event's fields, or a list of such rules",
  ).optional();

const markers = z.array(z.string().min(1)).optional();

export const mappingSchema = z.strictObject({
  version: z.literal([1, "1"]).describe("The version of the mapping language."),
  title: z.string().optional().describe("What reports call the log."),
  each: each.describe("The list that holds the records, where a file is one document."),
  type: path.optional().describe("The path of the field that tells kinds of record apart."),
  sessionPer: z
    .enum(["file", "record"])
    .optional()
    .describe("What one session is, where no field names it; a `file`, if unsaid."),
  common: z.strictObject(common).optional().describe("Fields that every event has."),
  events: z
    .strictObject(
      Object.fromEntries(RULE_KINDS.map((kind) => [kind, rulesSchema(kind)])) as Record<
        RuleKind,
        ReturnType<typeof rulesSchema>
      >,
    )
    .describe("Which records are which events, and where their fields are."),
  ignore: z
    .array(scalar)
    .optional()
    .describe("Record types, keys, and values that a `when` tests, that are safe to leave unread."),
  inputIncludesCache: z
    .boolean()
    .optional()
    .describe(
      "Whether `input` counts cached tokens too. If unsaid, and the figures do not show it, the input is a lower bound.",
    ),
  outputIncludesReasoning: z
    .boolean()
    .optional()
    .describe("The same for `output` and reasoning tokens."),
  dates: z.enum(["day-first", "month-first"]).optional().describe("How to read 01/02/2026."),
  decimal: z.enum([".", ","]).optional().describe("The decimal mark of numbers written as text."),
  redacted: markers.describe("Text that shows content to be redacted, beside the usual markers."),
  truncated: markers.describe("Text that shows content to be cut short, beside the usual markers."),
  tools: toolsSchema
    .nullish()
    .describe(
      'What each tool does, as in the settings, which win over it. `"*"` is every other tool.',
    ),
  blindSpots: z.array(z.string()).optional().describe("What the log leaves out, a sentence each."),
});

export type MappingFile = z.output<typeof mappingSchema>;
