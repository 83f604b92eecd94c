import { under, words } from "../declare.ts";

// The paths that are read of a message, a result's twin and the client's totals, wherever they lie.

export const USAGE = words(`
  input_tokens output_tokens cache_read_input_tokens cache_creation_input_tokens
  cache_creation.ephemeral_1h_input_tokens output_tokens_details.thinking_tokens
`);

export const MESSAGE = [
  "id",
  "model",
  "stop_reason",
  ...under("usage", USAGE),
  ...under("content[]", words("type id name tool_use_id is_error content[].type")),
];

export const MESSAGE_BULK = [
  "content",
  ...under("content[]", words("text thinking input content")),
];

export const TWIN = words(`
  type status interrupted returnCodeInterpretation exitMeaning backgroundTaskId agentId agentType
  totalToolUseCount
`);

export const TWIN_BULK = ["stdout"];

export const TOTALS = words(`
  *.inputTokens *.outputTokens *.cacheReadInputTokens *.cacheCreationInputTokens *.thinkingTokens
  *.costUSD
`);
