import type { ReadOptions, Tool, ToolTable } from "../../builder/tools.ts";
import { describeCall } from "../../builder/tools.ts";
import type { ToolCallFacts } from "../../model/facts.ts";
import type { Producer } from "../../model/scheme.ts";
import { TOOLS as CLAUDE_CODE_TOOLS } from "../claude-code/tools.ts";
import { TOOLS as GEMINI_CLI_TOOLS } from "../gemini-cli/tools.ts";

/**
 * The one known producer: it writes its own trajectories. Any other `agent.name` says which agent
 * ran, and not which converter wrote the file or what that left out.
 */
export const TERMINUS: Producer = { name: "terminus-2" };

/** Terminus names its summarisers after itself. */
export const isSummariser = (agent = "") => agent.startsWith(`${TERMINUS.name}-summar`);

export const producerOf = (agent: string | undefined) =>
  isSummariser(agent) ? TERMINUS.name : agent;

const TERMINUS_TOOLS = new Map<string, Tool>([
  ["bash_command", { does: "command" }],
  ["mark_task_complete", { does: "read" }],
]);

/** ATIF defines no tools, but it names the agent, whose tools may be known. */
const TOOLS_BY_AGENT = new Map<unknown, ToolTable>([
  ["claude-code", CLAUDE_CODE_TOOLS],
  ["gemini-cli", GEMINI_CLI_TOOLS],
  [TERMINUS.name, TERMINUS_TOOLS],
]);

export function describeAgentCall(
  agent: string | undefined,
  tool: string | undefined,
  args: unknown,
  options: ReadOptions,
): ToolCallFacts {
  return describeCall(tool, args, TOOLS_BY_AGENT.get(agent)?.get(tool ?? ""), options);
}
