import { UserError } from "../model/user-error.ts";
import { GATE_FORMATS, type GateFormat } from "../report/gate.ts";
import {
  COPY_FLAGS,
  type CopyFlags,
  GATE_FLAGS,
  type GateFlags,
  gatedSource,
  gateOptions,
  reportGate,
  SCHEMA_FLAG,
} from "./gate-flags.ts";
import {
  type CommandSpec,
  flag,
  LOG_FLAGS,
  LOGS,
  resolveFlags,
  type SharedFlags,
} from "./options.ts";

interface CheckFlags extends SharedFlags<GateFormat>, GateFlags, CopyFlags {
  schema?: string;
  against?: string;
}

async function run(paths: string[], flags: CheckFlags): Promise<void> {
  const { settings, options } = await resolveFlags(flags);
  const { against, schema = against && settings.schema } = flags;
  if (against !== undefined && schema === undefined) {
    throw new UserError("--against compares two schemas; name the new one with --schema");
  }
  if (paths.length > 0 && schema !== undefined) {
    throw new UserError(
      "a check is of logs or of a schema; run one for each, with its own --baseline",
    );
  }
  const source = paths.length > 0 || schema !== undefined ? { logs: paths, schema } : settings;
  const { check } = await import("../gate/check.ts");
  const outcome = await check(gatedSource(source, against), {
    ...options,
    ...gateOptions(flags, settings),
  });
  await reportGate(outcome, flags);
}

export const checkCommand: CommandSpec = {
  name: "check",
  description: "fail when a change to the telemetry loses an answer",
  argument: LOGS,
  flags: [
    ...GATE_FLAGS,
    ...LOG_FLAGS,
    "results",
    SCHEMA_FLAG,
    flag("--against <file>", "compare the schema with this older one").conflicts([
      "baseline",
      "update",
    ]),
    ...COPY_FLAGS,
  ],
  formats: GATE_FORMATS,
  examples: [
    "check logs/ --update",
    "check logs/ --require core --min-score usage=80",
    "check --schema new.json --against old.json",
  ],
  run,
};
