import type { AuditOptions } from "../audit/auditor.ts";
import { UserError } from "../model/user-error.ts";
import { renderJson } from "../report/json.ts";
import { type CommandSpec, flag, LOG_FLAGS, resolveFlags, type SharedFlags } from "./options.ts";
import { deliver, terminalFor, warn } from "./output.ts";

interface PlanFlags extends SharedFlags {
  schema?: string;
}

async function fromQuestions(
  options: AuditOptions,
  { format, output }: PlanFlags,
): Promise<string> {
  const planned = await (await import("../plan/plan.ts")).plan(options);
  if (format === "json") return renderJson(planned);
  if (format === "text")
    return (await import("../report/text/plan.ts")).renderPlan(planned, terminalFor(output));
  for (const id of planned.unanswerable) warn(`no schema can answer ${id}, so it is left out`);
  return renderJson(planned.schema);
}

async function improvementFor(logs: string[], schema: string | undefined, options: AuditOptions) {
  const { improvementOf, planFromLog } = await import("../plan/log-plan.ts");
  if (schema === undefined) return planFromLog(logs, options);
  const { auditEventSchema } = await import("../schema/audit-event-schema.ts");
  return improvementOf((await auditEventSchema(schema, options)).audit);
}

async function fromScheme(
  logs: string[],
  options: AuditOptions,
  { format, output, schema }: PlanFlags,
): Promise<string> {
  if (format === "schema") {
    throw new UserError(
      "a starter schema follows from the questions alone; name no log or --schema",
    );
  }
  if (logs.length > 0 && schema !== undefined) {
    throw new UserError("a plan starts from a log or from a --schema; give one of the two");
  }
  const found = await improvementFor(logs, schema, options);
  for (const warning of found.warnings) warn(warning);
  if (format === "json") return renderJson(found);
  return (await import("../report/text/plan.ts")).renderImprovement(found, terminalFor(output));
}

async function run(logs: string[], flags: PlanFlags): Promise<void> {
  const { options } = await resolveFlags(flags);
  const hasScheme = logs.length > 0 || flags.schema !== undefined;
  await deliver(
    await (hasScheme ? fromScheme(logs, options, flags) : fromQuestions(options, flags)),
    flags.output,
  );
}

export const planCommand: CommandSpec = {
  name: "plan",
  description: "list what to record, so that questions can be answered",
  argument: ["[log...]", "a log whose missing fields to rank"],
  flags: [
    flag("--schema <file>", "a JSON Schema or Weaver registry whose missing fields to rank"),
    ...LOG_FLAGS,
  ],
  formats: ["text", "json", "schema"],
  examples: ["plan --only core", "plan --only core -o event.schema.json", "plan session.jsonl"],
  run,
};
