import type { Producer, Scheme } from "../../model/scheme.ts";
import { inFields, never } from "../declare.ts";

const NO_SUBAGENTS = { notApplicable: "pi has no subagents of its own" };

export const SCHEME: Scheme = {
  id: "pi",
  title: "pi session",
  evidence: {
    prompt: inFields("message.content"),
    "model-input": never("Use pi 1.0 or later, which saves its system prompt and tools."),
    "model-output": inFields("message.content"),
    "model-name": inFields("message.model"),
    "tool-name": inFields("message.content[].name"),
    "tool-arguments": inFields("message.content[].arguments"),
    "tool-result": inFields("message.content[].text"),
    "tool-status": inFields("message.isError"),
    "exit-code": inFields("message.isError", "message.content[].text"),
    "end-reason": inFields("message.stopReason"),
    "approval-decision": never(
      "pi asks for no approval; an extension that blocks calls must log its own decisions.",
    ),
    "event-order": inFields("parentId"),
    timestamps: inFields("timestamp", "message.timestamp"),
    "turn-boundaries": inFields("message.role", "message.stopReason"),
    "capture-boundaries": inFields("id", "parentId"),
    "request-attempts": never(
      "Use pi 1.0 or later, in which the provider's SDK does not retry unseen.",
    ),
    "compaction-markers": inFields("type"),
    "session-id": inFields("id"),
    "call-result-link": inFields("message.content[].id", "message.toolCallId"),
    "invocation-link": inFields("message.content[].type"),
    "turn-link": inFields("message.role"),
    "input-tokens": inFields("message.usage.input"),
    "output-tokens": inFields("message.usage.output"),
    "side-call-tokens": {
      fields: ["usage"],
      fix: "Use a release of pi that writes `usage` on compaction and branch_summary entries.",
    },
    "cache-tokens": inFields("message.usage.cacheRead", "message.usage.cacheWrite"),
    "reasoning-tokens": {
      fields: ["message.usage.reasoning"],
      fix: "Use pi 1.0 or later, with a provider that counts reasoning apart.",
    },
    "shutdown-marker": never("Keep pi's exit status: a session has no last entry."),
    "command-effects": never(
      "pi records only its edit and write tools. `git diff` shows what its commands changed.",
    ),
    cost: inFields("message.usage.cost.total"),
    "parent-link": NO_SUBAGENTS,
    "spawn-link": NO_SUBAGENTS,
    "child-sessions": NO_SUBAGENTS,
    "edit-markers": inFields("message.content[].name"),
    "edit-paths": inFields("message.content[].arguments.path"),
    "edit-diffs": inFields("message.details.diff", "message.content[].arguments.content"),
  },
  blindSpots: [
    "Before 1.0, and wherever `retry.provider.maxRetries` is set, a request that the provider's SDK retries leaves no entry.",
    "Older releases record no usage for the model calls that write a compaction or a branch summary.",
    "Costs are pi's own estimate, and are unknown where the list price differs.",
    "A tool call in a response that broke off or was aborted is discarded by pi, and is not counted.",
    "A subagent that an extension starts is a separate process, with no link to its parent.",
  ],
};

/** Format 1 has no entry ids, so nothing in it shows a missing entry. */
export const FIRST_SCHEME: Scheme = {
  ...SCHEME,
  id: "pi-v1",
  title: "pi session (format 1)",
  evidence: {
    ...SCHEME.evidence,
    "event-order": inFields("type"),
    "capture-boundaries": never("Later releases of pi link each entry to its parent."),
  },
};

export const PI: Producer = { name: "pi" };

/** The header does not name pi's release, but only this one writes a system message. */
export const PI_1: Producer = {
  name: "pi 1.x",
  evidence: {
    "model-input": inFields("message.content", "message.toolsAdded"),
    "request-attempts": inFields("message.stopReason", "message.errorMessage"),
  },
};
