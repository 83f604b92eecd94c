import { InvalidArgumentError } from "commander";
import type { ProbeSettings } from "../config/probe.ts";
import { UserError } from "../model/user-error.ts";
import type { ProbeRun } from "../probe/probe.ts";
import { PROBE_RENDERERS, type ProbeFormat } from "../report/probe/render.ts";
import {
  asksForGate,
  GATE_FAILED,
  GATE_FLAGS,
  type GateFlags,
  gateOptions,
  SUMMARY_FLAG,
} from "./gate-flags.ts";
import {
  CATALOG_FLAGS,
  type CommandSpec,
  flag,
  pathList,
  resolveFlags,
  type SharedFlags,
} from "./options.ts";
import { checkOutput, deliver, terminalFor, warn } from "./output.ts";

interface ProbeFlags extends SharedFlags<ProbeFormat>, GateFlags {
  log?: string[];
  timeout?: number;
  save?: string;
  summary?: string;
}

function seconds(value: string): number {
  if (Number(value) > 0 && Number(value) <= 86_400) return Number(value);
  throw new InvalidArgumentError("Give a number of seconds, up to a day.");
}

/** What to run. Commander does not say which words stood after `--`, so they are counted here. */
export function probeTarget(words: readonly string[], settings: ProbeSettings = {}): ProbeSettings {
  const dashes = process.argv.indexOf("--");
  const command = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  const [agent, ...stray] = words.slice(0, words.length - command.length);
  if (stray.length > 0) throw new UserError("name one known agent, or put your command after --");
  if (words.length > 0) return { ...settings, agent, command: command[0] ? command : undefined };
  if (settings.agent ?? settings.command) return settings;
  throw new UserError("nothing to probe; name a known agent, or put your command after --");
}

/** Saves a new baseline, prints the result, and sets the exit status. */
export async function reportProbe(
  { result, baseline }: ProbeRun,
  { format = "text", output }: Partial<ProbeFlags> = {},
): Promise<void> {
  if (baseline) await deliver(baseline, result.gate?.against);
  await deliver(await PROBE_RENDERERS[format](result, terminalFor(output)), output);
  if (!result.passed) process.exitCode = GATE_FAILED;
}

async function run(words: string[], flags: ProbeFlags): Promise<void> {
  const { settings, options } = await resolveFlags(flags);
  const target = probeTarget(words, settings.probe);
  const { log = target.log, timeout = target.timeout, save, summary } = flags;
  if (target.agent && (flags.log ?? flags.from)) {
    throw new UserError("--log and --from are for a command of your own; leave them out");
  }
  await checkOutput(flags.output);
  // The settings' mapping is for the user's own log.
  const audit = target.agent ? { ...options, from: undefined } : options;
  // The settings' gate is the probe's only if they gate no logs or schema, and are about this agent.
  const isOurs = !settings.logs && !settings.schema && settings.probe?.agent === target.agent;
  const isGated = await asksForGate(flags, isOurs ? settings : undefined);
  const gate = isGated ? gateOptions(flags, settings) : undefined;
  const { probe } = await import("../probe/probe.ts");
  const probed = await probe({ ...target, log, timeout, save, audit, gate, warn });
  await reportProbe(probed, flags);
  if (summary) await deliver(await PROBE_RENDERERS.markdown(probed.result), summary);
}

export const PROBED_LOG_FLAG = flag(
  "--log <path>",
  "where the probed command writes its log (default: it sends OTLP)",
  pathList,
);

export const probeCommand: CommandSpec = {
  name: "probe",
  description: "run an agent on a scripted model, and check that its log is true",
  usage: "[options] [agent] [-- command...]",
  argument: ["[agent...]", "a known agent, such as claude-code; or, after --, a command"],
  flags: [
    PROBED_LOG_FLAG,
    flag("--timeout <seconds>", "how long it may run (default: 120)", seconds),
    flag("--save <folder>", "keep the logs and the truth there"),
    SUMMARY_FLAG,
    ...GATE_FLAGS,
    ...CATALOG_FLAGS,
    "from",
    "prices",
  ],
  formats: Object.keys(PROBE_RENDERERS),
  examples: [
    "probe claude-code",
    "probe -- node agent.js",
    "probe --log logs/ --from mapping.yaml -- python agent.py",
  ],
  run,
};
