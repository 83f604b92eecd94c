import type { Producer, Scheme, Support } from "../../model/scheme.ts";
import { inFields, inFieldsAfter, never } from "../declare.ts";

const inPayload = inFieldsAfter("payload.");

export const CODEX: Producer = { name: "Codex" };

const UPGRADE = never("Upgrade Codex: current releases record it.");

const exported = (event: string): Support =>
  never(`Set an [otel] exporter in ~/.codex/config.toml: its ${event} events record it.`);

/** What the response items hold, in every era. */
const inItems = (at: (...paths: string[]) => Support): Scheme["evidence"] => ({
  prompt: at("content[].text"),
  "model-output": at("content[].text", "arguments", "input"),
  "tool-name": at("name"),
  "tool-arguments": at("arguments", "input"),
  "tool-result": at("output"),
  "tool-status": at("output"),
  "exit-code": at("output"),
  "approval-decision": exported("codex.tool_decision"),
  "event-order": at("type"),
  "request-attempts": exported("codex.api_request"),
  "session-id": at("id"),
  "call-result-link": at("call_id"),
  "invocation-link": at("type"),
  "edit-markers": at("name"),
  "edit-paths": at("input", "arguments"),
  "edit-diffs": at("input", "arguments"),
  "command-effects": never(
    "Codex records only patches. `git diff` shows what its commands changed.",
  ),
  "shutdown-marker": never("Keep Codex's exit status: a rollout has no last record."),
  cost: never("Codex logs no prices: cost follows from tokens and a price list."),
});

const usageIn = (usage: string): Scheme["evidence"] => ({
  "input-tokens": inPayload(`${usage}.input_tokens`),
  "output-tokens": inPayload(`${usage}.output_tokens`),
  "cache-tokens": inPayload(`${usage}.cached_input_tokens`),
  "reasoning-tokens": inPayload(`${usage}.reasoning_output_tokens`),
  "side-call-tokens": inPayload(usage),
});

const ENVELOPED: Scheme["evidence"] = {
  ...inItems(inPayload),
  "model-input": { ...inPayload("base_instructions.text"), fix: UPGRADE.fix },
  "model-name": inPayload("model"),
  "end-reason": inPayload("last_agent_message", "error", "reason"),
  timestamps: { fields: ["timestamp"] },
  "turn-boundaries": inPayload("type"),
  "compaction-markers": { fields: ["type"] },
  "turn-link": inPayload("turn_id"),
  "context-window": inPayload("model_context_window", "info.model_context_window"),
  "parent-link": inPayload("parent_thread_id", "source.subagent.thread_spawn.parent_thread_id"),
  "spawn-link": inPayload("item.agent_thread_id", "item.receiver_thread_ids", "output"),
  "child-sessions": {
    fields: ["payload.id"],
    fix: "Audit the whole sessions folder: each subagent has a rollout of its own.",
  },
};

const BLIND_SPOTS = [
  "A request that fails and is sent again leaves no record, so retries are unknown.",
  "A call that was allowed leaves no record of who allowed it.",
  "Files that a command changes are not recorded; only patches are.",
];

const NO_SUBAGENTS: Support = { notApplicable: "These releases have no subagents." };

export const NUMBERED: Scheme = {
  id: "codex",
  title: "Codex rollout",
  evidence: {
    ...ENVELOPED,
    ...usageIn("usage"),
    "tool-result": inPayload("item.aggregated_output", "output"),
    "tool-status": inPayload("item.status", "output"),
    "exit-code": inPayload("item.exit_code", "output"),
    "event-order": { fields: ["ordinal"] },
    "capture-boundaries": { fields: ["ordinal"] },
    "edit-paths": inPayload("item.changes", "input"),
    "edit-diffs": inPayload("item.changes", "input"),
  },
  blindSpots: [
    ...BLIND_SPOTS,
    "In code mode some calls leave no record, so a script with loops or branches gives only a lower bound.",
  ],
};

export const UNNUMBERED: Scheme = {
  id: "codex-legacy",
  title: "Codex rollout without ordinals",
  evidence: {
    ...ENVELOPED,
    ...usageIn("info.last_token_usage"),
    "side-call-tokens": { ...inPayload("info.last_token_usage"), fix: UPGRADE.fix },
    "capture-boundaries": UPGRADE,
  },
  blindSpots: [
    ...BLIND_SPOTS,
    "A turn that the API refused ends with no error, so how it ended is unknown.",
    "A compaction on the server has no usage, so tokens and cost are then lower bounds.",
    "The service tier may be recorded only from the second turn on. If it is not the standard one, the first turn's cost is unknown. A thread that names no tier is priced at standard rates.",
  ],
};

export const BARE: Scheme = {
  id: "codex-bare",
  title: "Codex rollout of bare items",
  evidence: {
    ...inItems(inFields),
    "model-input": UPGRADE,
    "model-name": UPGRADE,
    "end-reason": UPGRADE,
    timestamps: UPGRADE,
    "turn-boundaries": UPGRADE,
    "capture-boundaries": UPGRADE,
    "compaction-markers": UPGRADE,
    "turn-link": UPGRADE,
    "input-tokens": UPGRADE,
    "output-tokens": UPGRADE,
    "side-call-tokens": UPGRADE,
    "cache-tokens": UPGRADE,
    "reasoning-tokens": UPGRADE,
    "context-window": UPGRADE,
    "parent-link": NO_SUBAGENTS,
    "spawn-link": NO_SUBAGENTS,
    "child-sessions": NO_SUBAGENTS,
  },
  blindSpots: [...BLIND_SPOTS, "There are no times, turns, models or tokens."],
};

export const SCHEMES = [NUMBERED, UNNUMBERED, BARE] as const;
