import * as z from "zod";
import { evidenceIdSchema } from "../config/labels.ts";
import { DIMENSION_IDS } from "../model/evidence.ts";
import { TABLE_NAMES } from "../tables/columns.ts";
import { exampleSchema } from "./example-schema.ts";

const evidenceList = z.array(evidenceIdSchema).min(1);
const column = z.string();
const pattern = z.string().min(1);
const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const limit = z.union([z.number(), z.string().regex(/^\$\w+$/, "expected a number or a $param")]);

const condition = z.union([
  scalar,
  z.strictObject({
    not: z.union([scalar, z.array(scalar)]).optional(),
    in: z.array(scalar).optional(),
    above: limit.optional(),
    below: limit.optional(),
    matches: pattern.optional().describe("A regular expression, for `arguments` or `result`."),
    doesNotMatch: pattern.optional(),
  }),
]);

const querySchema = z.strictObject({
  from: z.enum(TABLE_NAMES).describe("The table."),
  where: z
    .record(column, condition)
    .optional()
    .describe(
      "Conditions that must all hold: `column: value`, or `column:` with `not`, `in`, `above`, `below`, `matches` or `doesNotMatch`.",
    ),
  requires: z.array(column).optional().describe("Columns that each matching row must have."),
  count: z.literal(true).optional().describe("How many rows match."),
  sum: column.optional().describe("The sum of a column. Nulls are skipped."),
  max: column.optional().describe("The largest value of a column."),
  distinct: column.optional().describe("How many different values the column has."),
  values: column.optional().describe("The column's different values."),
  ratio: z
    .tuple([column, column])
    .optional()
    .describe(
      "One column's sum over another's, or over `count`, the number of rows. A group whose divisor is 0 is left out.",
    ),
  percentile: z
    .tuple([column, z.number().min(0).max(100)])
    .optional()
    .describe("A column and a percentage: `[seconds, 50]` is the median."),
  list: z
    .array(column)
    .min(1)
    .optional()
    .describe("Rows, with these columns; unknown cells are null."),
  by: column
    .optional()
    .describe("Gives the figure for each value of this column, of a label, or of `run`."),
  orderBy: column.optional().describe("Sorts a list; a leading `-` puts the largest first."),
  limit: z.int().positive().optional().describe("The most rows or groups to show; 100 by default."),
  optional: z
    .boolean()
    .optional()
    .describe("The figure is null where it is unknown, and does not block the answer."),
  cite: z.literal("result").optional().describe("Cites a tool call's result instead of the call."),
});

const needsSchema = z.strictObject({
  ...(Object.fromEntries(DIMENSION_IDS.map((id) => [id, evidenceList.optional()])) as Record<
    (typeof DIMENSION_IDS)[number],
    z.ZodOptional<typeof evidenceList>
  >),
  anyOf: z
    .array(evidenceList)
    .min(2)
    .optional()
    .describe("Sets of evidence, of which one is enough."),
  whereRecorded: evidenceList
    .optional()
    .describe("Evidence that bars an answer only where the run shows that it would change it."),
});

export const questionSchema = z.strictObject({
  version: z.literal(1).optional(),
  id: z
    .string()
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "expected lower-case words joined by hyphens")
    .describe("Its public name."),
  ask: z.string().min(1).describe("The question in words."),
  groups: z.array(z.string()).optional().describe("Names that `--only` selects it by."),
  position: z.number().optional().describe("Its place in reports; after the others by default."),
  means: z.string().optional().describe("A sentence that defines the figures."),
  needs: needsSchema.describe("The least evidence that answers it, by dimension."),
  absence: z.string().optional().describe("What the report says when it is unknown."),
  params: z
    .record(z.string(), z.number())
    .optional()
    .describe("Limits, with their defaults. A query uses one as `$name`, and `--set` changes it."),
  answer: z
    .union([querySchema, z.record(z.string(), querySchema)])
    .optional()
    .describe(
      "One query, or several named figures. Without it, the question gives a verdict alone.",
    ),
  says: z
    .string()
    .optional()
    .describe("The answer in a line: `{figure}`, and `[an optional part]`."),
  saysNone: z.string().optional().describe("The line for when the first query matched no row."),
  interpret: z
    .string()
    .optional()
    .describe("What a person must weigh. With it, the verdict is `requires-interpretation`."),
  examples: z
    .array(exampleSchema)
    .optional()
    .describe("Small logs, with the result that each must give."),
});

export type Query = z.output<typeof querySchema>;
export type QuestionFile = z.output<typeof questionSchema>;
