import { InvalidArgumentError } from "commander";
import type { AuditOptions, Auditor } from "../audit/auditor.ts";
import type { Address } from "../live/otlp/listener.ts";
import { unique } from "../model/collections.ts";
import { UserError } from "../model/user-error.ts";
import { GATE_FORMATS } from "../report/gate.ts";
import { REPORT_FORMATS } from "../report/render.ts";
import {
  asksForGate,
  COPY_FLAGS,
  type CopyFlags,
  GATE_FAILED,
  GATE_FLAGS,
  type GateFlags,
  gateOptions,
  reportGate,
} from "./gate-flags.ts";
import { type CommandSpec, flag, LOG_FLAGS, resolveFlags, type SharedFlags } from "./options.ts";
import { checkOutput, deliverAudit, screenOn, warn } from "./output.ts";

interface ListenFlags extends SharedFlags, GateFlags, CopyFlags, Address {
  save?: string;
}

/** What `listen` ends with: the audit, or the gate's result. */
interface ListenSetup {
  options: AuditOptions;
  auditor: Auditor;
  conclude(faults: readonly string[]): Promise<void>;
}

const HIGHEST_PORT = 65_535;

function portNumber(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= HIGHEST_PORT) return Number(value);
  throw new InvalidArgumentError(`Give a port up to ${HIGHEST_PORT}, or 0 for any free one.`);
}

function formatAmong<Format>(formats: readonly Format[], given: string, otherwise: string): Format {
  const format = formats.find((name) => name === given);
  if (format) return format;
  throw new UserError(`--format ${given} ${otherwise}; use one of ${formats.join(", ")}`);
}

/** Settled before listening, so that a bad baseline or format costs no capture. */
async function setUp(flags: ListenFlags, hasCommand: boolean): Promise<ListenSetup> {
  const { settings, options } = await resolveFlags(flags);
  const hasCopies = flags.summary ?? flags.sarif ?? flags.junit;
  if (hasCopies || (await asksForGate(flags, hasCommand ? settings : undefined))) {
    const { LogGate } = await import("../gate/log-gate.ts");
    const format = formatAmong(GATE_FORMATS, flags.format, "cannot show the gate's result");
    const gate = await LogGate.create(gateOptions(flags, settings), options, "listen");
    return {
      options,
      auditor: gate.auditor,
      conclude: (faults) => reportGate(gate.judge(faults), { ...flags, format }),
    };
  }
  const format = formatAmong(REPORT_FORMATS, flags.format, "needs --baseline or --require");
  const { Auditor } = await import("../audit/auditor.ts");
  const auditor = await Auditor.create(options);
  return { options, auditor, conclude: () => deliverAudit({ auditor }, { ...flags, format }) };
}

async function run([program, ...args]: string[], flags: ListenFlags): Promise<void> {
  const { options, auditor, conclude } = await setUp(flags, program !== undefined);
  for (const file of [flags.output, flags.summary, flags.sarif, flags.junit])
    await checkOutput(file);
  const { listenToCommand, listenUntilInterrupted } = await import("../live/otlp/listener.ts");

  // A CI log has no use for verdicts that the result is about to repeat.
  const shows = program === undefined || process.stderr.isTTY;
  const listening = { ...flags, screen: shows ? screenOn(process.stderr) : undefined, warn };
  const faults = await (program === undefined
    ? listenUntilInterrupted(auditor, listening)
    : listenToCommand([program, ...args], auditor, listening));
  // The terminal has echoed ^C, and the result should start a line of its own.
  if (process.stderr.isTTY) process.stderr.write("\n");
  for (const fault of faults) warn(`${fault}, so this run does not pass`);
  if (faults.length > 0) process.exitCode = GATE_FAILED;

  if (auditor.log.records === 0 && options.from === undefined) {
    throw new UserError(
      "no span or log record arrived; check that the agent exports OTLP, and flushes before it exits",
    );
  }
  auditor.check("what arrived");
  await conclude(faults);
}

export const listenCommand: CommandSpec = {
  name: "listen",
  description: "receive OTLP traces and logs, and audit them as they arrive",
  usage: "[options] [-- command...]",
  argument: ["[command...]", "run this with the OTEL_* variables set, and audit what it sends"],
  flags: [
    flag("--host <address>", "the address to listen on (default: loopback)"),
    flag("--port <n>", "for OTLP/HTTP (default: 4318; with a command, a free one)", portNumber),
    flag("--grpc-port <n>", "for OTLP/gRPC (default: 4317, unless --port is given)", portNumber),
    flag("--save <file>", "keep what arrives, content included, as a log that audit reads"),
    ...GATE_FLAGS,
    ...COPY_FLAGS,
    ...LOG_FLAGS,
    "verbose",
  ],
  formats: unique([...REPORT_FORMATS, ...GATE_FORMATS]),
  examples: ["listen --save traces.jsonl", "listen --require core -- node agent.js"],
  run,
};
