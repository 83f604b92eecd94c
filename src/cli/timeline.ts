import type { TimelineFilter } from "../report/timeline/filter.ts";
import {
  type CommandSpec,
  commaList,
  flag,
  LOGS,
  logsFor,
  READING_FLAGS,
  resolveFlags,
  type SharedFlags,
  wholeNumber,
} from "./options.ts";
import { deliver, terminalFor } from "./output.ts";

async function run(paths: string[], flags: SharedFlags & TimelineFilter): Promise<void> {
  const { settings, options } = await resolveFlags(flags);
  const logs = logsFor(paths, settings, "no log to show; name a file, a folder, or - for stdin");
  const { Auditor } = await import("../audit/auditor.ts");
  const { renderTimeline } = await import("../report/timeline/render.ts");
  const auditor = await (await Auditor.create(options)).read(logs);
  await deliver(renderTimeline(auditor.runs(), flags, terminalFor(flags.output)), flags.output);
}

export const timelineCommand: CommandSpec = {
  name: "timeline",
  description: "show what a run did, turn by turn, and where records are missing",
  argument: LOGS,
  flags: [
    flag("--failures", "only what failed, or may have"),
    flag("--tool <name,...>", "only calls to these tools", commaList),
    flag("--turn <n>", "only this turn", wholeNumber("Turns are numbered from 1.")),
    flag("--session <id>", "only this session and its subagents; the start of its id is enough"),
    ...(["settings", "from", "run", ...READING_FLAGS, "showContent", "output"] as const),
  ],
  examples: ["timeline session.jsonl", "timeline ~/.claude/projects --run 3f2a --failures"],
  run,
};
