import type { KnownAgent } from "../known-agent.ts";

export const claudeCodeAgent: KnownAgent = {
  id: "claude-code",
  title: "Claude Code",
  package: "@anthropic-ai/claude-code",
  command: [
    ...["claude", "-p", "{prompt}", "--output-format", "stream-json", "--verbose"],
    ...["--permission-mode", "default", "--allowedTools", "Read,Bash,Edit,Agent"],
  ],
  env: {
    ANTHROPIC_MODEL: "claude-sonnet-5-5",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENABLE_TELEMETRY: "1",
    CLAUDE_CODE_ENHANCED_TELEMETRY_BETA: "1",
    OTEL_LOG_USER_PROMPTS: "1",
    OTEL_LOG_ASSISTANT_RESPONSES: "1",
    OTEL_LOG_TOOL_DETAILS: "1",
    OTEL_LOG_TOOL_CONTENT: "1",
    OTEL_LOG_RAW_API_BODIES: "1",
  },
  logs: { "session log": ".claude/projects", "stream-json": "{stdout}", OTLP: "{otlp}" },
  tools: {
    read: {
      tool: "Read",
      arguments: { file_path: "{workspace}/{path}" },
      ifSame: "unchanged since",
    },
    command: { tool: "Bash", arguments: { command: "{command}" } },
    edit: {
      tool: "Edit",
      arguments: { file_path: "{workspace}/{path}", old_string: "{old}", new_string: "{new}" },
    },
    spawn: {
      tool: "Agent",
      arguments: {
        description: "Help",
        prompt: "{task}",
        subagent_type: "general-purpose",
        run_in_background: false,
      },
    },
  },
};
