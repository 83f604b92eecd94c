import { REPORT_FORMATS, type ReportFormat } from "../report/render.ts";
import { type CommandSpec, LOG_FLAGS, logsFor, resolveFlags, type SharedFlags } from "./options.ts";
import { checkOutput, deliverAudit, screenOn } from "./output.ts";

async function run(paths: string[], flags: SharedFlags<ReportFormat>): Promise<void> {
  const { interruption } = await import("../live/interruption.ts");
  const stop = interruption();
  const { settings, options } = await resolveFlags(flags);
  const logs = logsFor(paths, settings, "no log to watch; name a file or a folder");
  const { refuseUnwatchable, watch } = await import("../live/watch/watch.ts");
  refuseUnwatchable(logs);
  await checkOutput(flags.output);

  // An audit for a program to read has stdout to itself.
  const stdoutIsTaken = flags.format !== "text" && (flags.output ?? "-") === "-";
  const screen = screenOn(stdoutIsTaken ? process.stderr : process.stdout);
  process.stderr.write("Watching; Ctrl-C prints the audit.\n");
  const auditor = await watch(logs, options, screen, stop);
  auditor.check(logs.join(", "));
  screen.write("\n");
  await deliverAudit({ auditor }, flags);
}

export const watchCommand: CommandSpec = {
  name: "watch",
  description: "follow a growing log, and show its events and verdicts as they come",
  argument: ["[log...]", "files, folders or globs"],
  flags: [...LOG_FLAGS, "verbose"],
  formats: REPORT_FORMATS,
  examples: ["watch ~/.dsh/sessions", "watch session.jsonl --only core"],
  run,
};
