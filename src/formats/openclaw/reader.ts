import { blocksOf, stringOf } from "../../builder/content.ts";
import { lackingUsage } from "../../builder/usage.ts";
import { array, asId, count, name, number, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import type { MissingReason } from "../../model/cell.ts";
import { addTo } from "../../model/collections.ts";
import type { LossFacts } from "../../model/facts.ts";
import { SessionReader } from "../pi/reader.ts";
import { askedModel, resultOf, SPAWN } from "./tools.ts";

/** The model reaches all but the core tools through this one, and each counts as one call. */
const DISPATCHER = "tool_call";
const NESTED_CALL = "openclaw.nested-tool.v1";

/** How the message that reports a subagent's result names it, in later and in earlier releases. */
const REPORTS = [
  /^session_key: (?<task>\S+)\nsession_id: (?<id>[\da-f-]{36})$/gm,
  /\[System Message\] \[sessionId: (?<id>[\da-f-]{36})\] A subagent task "(?<task>.*?)" just /g,
];

/** What a model said of a picture or a recording, which OpenClaw puts in the prompt. */
const DESCRIBED_MEDIA =
  /^\[(?:Image|Audio|Video)(?: \d+\/\d+)?\]\n(?:User text|Description|Transcript):$/m;

const UNMETERED: MissingReason = {
  cause: "blind-spot",
  detail: "OpenClaw records no usage for a model that a tool asks, or that describes an attachment",
};
const OTHER_BRANCH: LossFacts = {
  cause: "lost",
  detail:
    "the export's attempts used more tokens than its entries, which are only the current branch",
  fix: "Audit the session's store, which has every branch.",
};

const proseOf = (content: unknown) =>
  blocksOf(content)
    .map((block) => stringOf(block.text))
    .join("\n");

const HIDDEN_CHANGE = {
  cause: "blind-spot",
  detail: "OpenClaw changed the context without saying how much is left",
  tables: ["messages"],
} as const;

/** Reads pi's entries as OpenClaw writes them. */
export class OpenClawReader extends SessionReader {
  readonly #dispatched = new Set<unknown>();
  /** The label of each call that starts a subagent. */
  readonly #labels = new Map<unknown, unknown>();
  /** The keys of those calls' results, by the child's session key and by its label. */
  readonly #spawns = new Map<unknown, string[]>();
  /** The keys of the results of commands that run on, by the name of their process. */
  readonly #running = new Map<unknown, string>();

  /** The output tokens that an export's attempts have, less those of its entries. */
  #unaccounted = 0;

  protected override entry(entry: JsonObject): void {
    const { type, content, data } = entry;
    if (type === "custom_message") this.#linkChildren(content);
    if (type === "reset") this.clearContext(entry.firstKeptEntryId);
    else if (type === "leaf" || array(object(data).prunedToolResults).length > 0) {
      this.session.lose(HIDDEN_CHANGE);
    } else super.entry(entry);
  }

  protected override message(message: JsonObject, written: number | undefined): void {
    const { role, content } = message;
    if (role === "user" || role === "custom") this.#linkChildren(content);
    if (role === "user" && DESCRIBED_MEDIA.test(proseOf(content))) this.#unmetered();
    if (role === "toolResult") this.#result(message);
    else if (message.customType === NESTED_CALL) this.#nestedCall(object(message.details));
    else if (role !== "assistant") super.message(message, written);
    // No model wrote a message from this provider. It is a copy of what was sent to a channel.
    else if (message.provider !== "openclaw") {
      this.#unaccounted -= count(object(message.usage).output) ?? 0;
      const blocks = blocksOf(content).map((block) => this.#unwrapped(block));
      this.messages.response({ ...message, content: blocks }, written);
    }
  }

  #unmetered(): void {
    this.session.sideCall("other", { model: UNMETERED, usage: lackingUsage(UNMETERED) });
  }

  /** An export's own events say what each attempt used, on whichever branch it ran. */
  attempted(usage: JsonObject): void {
    this.#unaccounted += count(usage.output) ?? 0;
  }

  /** Call it when an attempt is wholly over, and so all its entries have been read. */
  checkAttempts(): void {
    if (this.#unaccounted > 0) this.session.lose(OTHER_BRANCH);
  }

  #unwrapped(block: JsonObject): JsonObject {
    let call = block;
    const { id, args } = object(block.arguments);
    if (block.name === DISPATCHER && asId(id) && args !== undefined) {
      this.#dispatched.add(block.id);
      call = { ...block, name: asId(id)?.replace(/^openclaw:[^:]*:/, ""), arguments: args };
    }
    const { label, task } = object(call.arguments);
    if (call.name === SPAWN) this.#labels.set(call.id, name(label ?? task));
    return call;
  }

  #result(outer: JsonObject): void {
    const { toolCallId } = outer;
    const inner = this.#dispatched.has(toolCallId) ? object(object(outer.details).result) : {};
    const message = { ...outer, ...inner };
    const key = this.messages.result(message, (tool) => {
      if (askedModel(tool, object(message.details)) && !message.usage) this.#unmetered();
      return resultOf(message, tool);
    });
    const { status, sessionId, exitCode, childSessionKey, summary } = object(message.details);
    const patched = outer.toolName === "apply_patch" ? Object.values(object(summary)) : [];
    for (const path of patched.flatMap(array)) {
      this.session.edit({ callId: asId(toolCallId), path: name(path), diff: true });
    }
    if (this.#labels.has(toolCallId) && name(status) === "accepted") {
      addTo(this.#spawns, asId(childSessionKey), key);
      addTo(this.#spawns, this.#labels.get(toolCallId), key);
    }
    const started = this.#running.get(asId(sessionId));
    if (outer.toolName === "exec" && asId(sessionId)) this.#running.set(asId(sessionId), key);
    else if (started && number(exitCode) !== undefined) {
      this.session.amend("toolResults", started, { exitCode: number(exitCode) });
    }
  }

  /** A call that a script made. The entry is written when the call is over. */
  #nestedCall(call: JsonObject): void {
    if (this.#dispatched.has(call.parentToolCallId)) return;
    const { toolCallId, toolName, isError, input, startedAt } = call;
    this.session.call({ id: asId(toolCallId), tool: asId(toolName), input, time: time(startedAt) });
    if (askedModel(toolName, object(object(call.result).details))) this.#unmetered();
    this.session.result(resultOf({ ...object(call.result), toolCallId, isError }, asId(toolName)));
  }

  #linkChildren(content: unknown): void {
    if (this.#spawns.size === 0) return;
    const text = proseOf(content);
    for (const { groups } of REPORTS.flatMap((report) => [...text.matchAll(report)])) {
      const [key, ...others] = this.#spawns.get(groups?.task) ?? [];
      if (key && others.length === 0) {
        this.session.amend("toolResults", key, { spawned: groups?.id });
      }
    }
  }
}
