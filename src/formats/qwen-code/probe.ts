import type { KnownAgent } from "../known-agent.ts";

export const qwenCodeAgent: KnownAgent = {
  id: "qwen-code",
  title: "Qwen Code",
  package: "@qwen-code/qwen-code",
  command: ["qwen", "--yolo", "--auth-type", "openai", "{prompt}"],
  env: { OPENAI_MODEL: "gpt-5.4" },
  files: {
    ".qwen/settings.json": {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      tools: { visible: ["agent"] },
    },
  },
  logs: { "session log": ".qwen" },
  tools: {
    read: {
      tool: "read_file",
      arguments: { file_path: "{workspace}/{path}" },
      ifSame: "unchanged since",
    },
    command: { tool: "run_shell_command", arguments: { command: "{command}" } },
    edit: {
      tool: "edit",
      arguments: { file_path: "{workspace}/{path}", old_string: "{old}", new_string: "{new}" },
    },
    spawn: {
      tool: "agent",
      arguments: {
        description: "Help",
        prompt: "{task}",
        subagent_type: "general-purpose",
        run_in_background: false,
      },
    },
  },
};
