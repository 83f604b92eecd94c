import * as z from "zod";
import { CHOICES, UNITS } from "../language.ts";
import type { Literal } from "../patterns.ts";

export const oneOrMore = <S extends z.ZodType>(item: S, error: string) =>
  z.union([item, z.array(item).min(1)], { error });

export const path = z.string().min(1).meta({ id: "path" });
const paths = oneOrMore(path, "write a path, or a list of paths").meta({ id: "paths" });
export const scalar = z.union([z.string(), z.number(), z.boolean()]).meta({ id: "scalar" });
export const scalars = oneOrMore(scalar, "write a value, or a list of values");

const source = {
  path: paths.optional().describe("A path, or several, of which the first with a value serves."),
  key: z.literal(true).optional().describe("Take the key that the path's last `*` stands for."),
  word: z.int().min(1).optional().describe("Take only this word of the text, counting from 1."),
};

/** Where one thing is in a record: a path, paths to try in turn, or the long form. */
function field(id: string, value: z.ZodType<Literal>, more: z.ZodRawShape = {}) {
  const long = z.strictObject({
    ...source,
    value: value.optional().describe("A constant, in place of a path."),
    values: z.record(z.string(), value).optional().describe("What each of the log's values means."),
    otherwise: value.optional().describe("What a value that `values` does not list means."),
    absent: value.optional().describe("What a missing, null or empty value means."),
    ...more,
  });
  const error = "write a path, a list of paths, or { path: … }";
  const schema = z.union([path, z.array(path).min(1), long], { error }).meta({ id: `${id}Field` });
  return (says: string) => schema.optional().describe(says);
}

export const name = field("name", z.string());
export const amount = field("amount", z.number());
export const money = field("money", z.number(), {
  dividedBy: z
    .number()
    .positive()
    .optional()
    .describe("For a `cost`: 100 for cents, 1000000 for micro-dollars."),
});
export const flag = field("flag", z.boolean());
export const choice = (of: keyof typeof CHOICES) => field(of, z.enum(CHOICES[of]));
export const status = choice("status");
export const counter = field("counter", z.number(), {
  per: z
    .enum(["session", "file"])
    .optional()
    .describe("What `sequence` counts the records of; a session, if unsaid."),
});
export const timed = field("time", z.number(), {
  unit: z
    .enum(UNITS)
    .optional()
    .describe("The unit of a time or a duration. A Unix time in this century needs none."),
});
export const content = field("content", z.string(), {
  hash: z.literal(true).optional().describe("The log holds a hash in place of the content."),
  maxLength: z.int().min(1).optional().describe("The writer cuts the content at this length."),
  join: z.literal(true).optional().describe("Take all of the paths together, not just the first."),
});
