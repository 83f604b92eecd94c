import { existsSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { SETTINGS_FILE } from "../config/settings.ts";
import type { Settings } from "../config/settings-schema.ts";
import { UserError } from "../model/user-error.ts";
import { gatedSource, REQUIRE_FLAG, reportGate, SCHEMA_FLAG } from "./gate-flags.ts";
import { type CommandSpec, flag } from "./options.ts";
import { deliver, warn } from "./output.ts";
import { PROBED_LOG_FLAG, probeTarget, reportProbe } from "./probe.ts";

interface InitFlags {
  from?: string;
  schema?: string;
  require?: string[];
  only?: string[];
  probe?: boolean;
  log?: string[];
}

/** As it will be on any machine that checks the project out. */
const portable = (path: string) =>
  relative(dirname(SETTINGS_FILE), path).replaceAll(sep, "/") || ".";

function sourceFor(words: readonly string[], { schema, probe, log }: InitFlags): Settings {
  if (probe && schema === undefined) {
    return { probe: { ...probeTarget(words), log: log?.map(portable) } };
  }
  if (probe || log || words.length > 0 === (schema !== undefined) || words.includes("-")) {
    throw new UserError(
      "init needs something to gate; name the logs' files or folder, a --schema, or an agent to --probe",
    );
  }
  return {
    logs: words.length > 0 ? words.map(portable) : undefined,
    schema: schema && portable(schema),
  };
}

/** Takes the first baseline. `report` saves it, and prints the result. */
async function firstCheck(settings: Settings) {
  const { from, only, require, baseline } = settings;
  const gate = { baseline, require, update: true };
  if (settings.probe) {
    const { probe } = await import("../probe/probe.ts");
    const probed = await probe({ ...settings.probe, audit: { from, only }, gate, warn });
    if (probed.baseline) return { report: () => reportProbe(probed) };
    throw new UserError(
      "the agent failed, so no baseline was taken; `answerable probe` shows more",
    );
  }
  const { check } = await import("../gate/check.ts");
  const outcome = await check(gatedSource(settings), { from, only, ...gate });
  return { runs: outcome.runs, report: () => reportGate(outcome) };
}

async function run(words: string[], flags: InitFlags): Promise<void> {
  const [{ BASELINE_FILE }, scaffold] = await Promise.all([
    import("../gate/options.ts"),
    import("../gate/scaffold.ts"),
  ]);
  const command = `answerable ${flags.probe ? "probe" : "check"}`;
  const taken = [SETTINGS_FILE, BASELINE_FILE].find((file) => existsSync(file));
  if (taken) {
    throw new UserError(
      `${taken} is there already; remove it to start again, or run \`${command} --update\``,
    );
  }
  const { from, only, require } = flags;
  const settings = {
    ...sourceFor(words, flags),
    from: from && existsSync(from) ? portable(from) : from,
    only,
    require,
    baseline: BASELINE_FILE,
  };
  // Nothing is written unless the log can be read.
  const { runs, report } = await firstCheck(settings);
  const minRuns = runs && scaffold.minRunsFor(runs);
  const workflow = scaffold.workflowPlace();
  const files = [
    [SETTINGS_FILE, scaffold.settingsText({ ...settings, minRuns })],
    [workflow.file, scaffold.workflowText(settings, workflow.folder)],
  ] as const;
  const needsStep = settings.logs && !existsSync(workflow.file);
  for (const [file, text] of files) {
    const kept = existsSync(file);
    if (!kept) await deliver(text, file);
    await deliver(kept ? `Kept ${file} as it is.\n` : `Wrote ${file}.\n`);
  }
  await report();
  if (needsStep) await deliver("In the workflow, add the step that writes the logs.\n");
  await deliver(`Commit these files; from now on, \`${command}\` fails when an answer is lost.\n`);
}

export const initCommand: CommandSpec = {
  name: "init",
  description: "set up the gate: settings, a first baseline and a workflow",
  argument: ["[log...]", "files, folders or globs that your tests write"],
  flags: [
    SCHEMA_FLAG,
    flag("--probe", "gate a probe of the known agent that is named, or of the command after --"),
    PROBED_LOG_FLAG,
    REQUIRE_FLAG,
    "only",
    "from",
  ],
  examples: [
    "init logs/",
    "init --probe -- node agent.js",
    "init --schema event.schema.json --from mapping.yaml",
  ],
  run,
};
