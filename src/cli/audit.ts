import type { AuditOptions } from "../audit/auditor.ts";
import { UserError } from "../model/user-error.ts";
import { REPORT_FORMATS, type ReportFormat } from "../report/render.ts";
import {
  type CommandSpec,
  flag,
  LOG_FLAGS,
  LOGS,
  resolveFlags,
  type SharedFlags,
} from "./options.ts";
import { deliverAudit } from "./output.ts";

interface AuditFlags extends SharedFlags<ReportFormat> {
  schema?: string;
}

async function withSchema(schema: string, logs: readonly string[], options: AuditOptions) {
  if (logs.length === 0) {
    const { auditEventSchema } = await import("../schema/audit-event-schema.ts");
    return auditEventSchema(schema, options);
  }
  const { auditAgainstSchema } = await import("../schema/validate/audit-log.ts");
  return auditAgainstSchema(logs, schema, options);
}

async function run(paths: string[], flags: AuditFlags): Promise<void> {
  const { settings, options } = await resolveFlags(flags);
  const named = paths.length > 0 || flags.schema !== undefined;
  const { logs = [], schema } = named ? { logs: paths, schema: flags.schema } : settings;
  if (logs.length === 0 && schema !== undefined && flags.run !== undefined) {
    throw new UserError("--run needs a log; a schema alone has no runs");
  }
  if (schema !== undefined) return deliverAudit(await withSchema(schema, logs, options), flags);
  if (logs.length === 0) {
    throw new UserError("no log to audit; name a file, a folder, - for stdin, or a --schema");
  }
  const { Auditor } = await import("../audit/auditor.ts");
  const auditor = await Auditor.create(options);
  await deliverAudit({ auditor: await auditor.read(logs) }, flags);
}

export const auditCommand: CommandSpec = {
  name: "audit",
  description: "say which questions a log can answer (the default command)",
  argument: LOGS,
  flags: [
    ...LOG_FLAGS,
    "run",
    "results",
    "verbose",
    flag(
      "--schema <file>",
      "audit a JSON Schema or Weaver registry; with a log, validate that too",
    ),
    flag("--per-run", "list each run's verdicts"),
  ],
  formats: REPORT_FORMATS,
  examples: [
    "audit ~/.claude/projects",
    "audit logs/ -o report.html",
    "audit logs/ --run 3f2a --verbose",
    "audit session.jsonl --only core --without tool-result",
    "audit --schema event.schema.json",
  ],
  run,
};
