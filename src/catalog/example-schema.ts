import * as z from "zod";
import { evidenceIdSchema } from "../config/labels.ts";
import { VERDICTS } from "./verdict.ts";

/** `null` says that the log lacks the value; left out, it gets an ordinary one. */
const may = <T extends z.ZodType>(value: T) => value.nullable().optional();

const text = may(z.string());
const count = may(z.number());
const session = z.string().optional();

const events = {
  prompt: z.strictObject({ session, text }).describe("Starts a turn."),
  end: z
    .strictObject({
      session,
      reason: may(z.enum(["completed", "error", "interrupted", "limit", "blocked"])),
    })
    .describe("Ends the turn."),
  response: z
    .strictObject({
      session,
      model: text,
      purpose: z.enum(["step", "title", "routing", "compaction", "other"]).optional(),
      input: count,
      output: count,
      cacheRead: count,
      cacheWrite: count,
      reasoning: count,
      cost: count,
    })
    .describe("By default, 1,000 tokens in and 100 out, for $0.01."),
  failedRequest: z.strictObject({ session, status: z.int(), retried: may(z.boolean()) }),
  call: z
    .strictObject({
      session,
      tool: text,
      does: may(z.enum(["edit", "read", "command", "spawn"])),
      arguments: z.unknown().optional(),
      result: text,
      status: may(z.enum(["ok", "error"])),
      exitCode: count,
      path: text,
      effectsSeen: z.boolean().optional(),
      spawns: z.string().optional(),
      unfinished: z.boolean().optional(),
      decision: z.enum(["allowed", "denied"]).optional(),
    })
    .describe("A call and its result. `spawns` names a subagent's session."),
  compaction: z.strictObject({ session }),
  error: z.strictObject({ session, code: z.string() }),
  shutdown: z.strictObject({ session }),
  lost: z.strictObject({ session }).describe("A sign that records are missing."),
  label: z
    .strictObject({ session, name: z.string(), value: z.string() })
    .describe("Labels the run."),
};

export const exampleSchema = z.strictObject({
  name: z.string().describe("What it shows."),
  log: z.array(z.strictObject(events).partial()).describe("Events in order, a second apart."),
  without: z.array(evidenceIdSchema).optional().describe("Evidence to switch off."),
  verdict: z.enum(VERDICTS).describe("The verdict that it must get."),
  figures: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Figures that the answer, the facts or the lower bound must have."),
});

export type Example = z.output<typeof exampleSchema>;
