import type { SpanRecord } from "../records.ts";
import { agentsSdk } from "./agents-sdk.ts";
import { aiLegacy } from "./ai-legacy.ts";
import type { Dialect, FoundRole } from "./dialect.ts";
import { adk, anthropicSdk, mastra, strands, traceloop } from "./frameworks.ts";
import { genai } from "./genai.ts";
import { genkit } from "./genkit.ts";
import { langfuse } from "./langfuse.ts";
import { langSmith } from "./langsmith.ts";
import { mlflow } from "./mlflow.ts";
import { openInference } from "./openinference.ts";

/** The GenAI conventions come last, since the others borrow some of their names. */
export const DIALECTS: readonly Dialect[] = [
  aiLegacy,
  openInference,
  langfuse,
  traceloop,
  mastra,
  adk,
  strands,
  mlflow,
  langSmith,
  agentsSdk,
  genkit,
  anthropicSdk,
  genai,
];

export function dialectOf(span: SpanRecord): { dialect?: Dialect; found?: FoundRole } {
  for (const dialect of DIALECTS) {
    const found = dialect.roleOf(span);
    if (found) return { dialect, found };
  }
  return {};
}
