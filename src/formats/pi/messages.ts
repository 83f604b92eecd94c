import { blocksOf, sizeOf, textSize } from "../../builder/content.ts";
import type { ResultEvent } from "../../builder/events.ts";
import { finishOf } from "../../builder/providers.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { asId, count, name, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { EMPTY, type MissingReason } from "../../model/cell.ts";
import type { Purpose, Role } from "../../model/facts.ts";
import { readNestedCalls } from "./tools.ts";
import { partialUsageOf, sideUsageOf, usageOf } from "./usage.ts";

const HTTP_STATUS = /^[45]\d\d\b/;
const PROSE = new Set<unknown>([undefined, "text", "thinking", "image"]);
const NO_STOP_REASON: MissingReason = { cause: "absent", detail: "a response has no stopReason" };
const NO_MODEL: MissingReason = {
  cause: "blind-spot",
  detail: "the model of a side call is not named",
};

/** Reads the messages of one session, and keeps track of which are in the model's context. */
export class Messages {
  readonly #session: SessionBuilder;
  /** The calls that await a result, by id. */
  readonly #waiting = new Map<unknown, { key: string; tool: unknown }>();
  readonly #inContext = new Set<string>();
  #hasSystemPrompt = false;

  constructor(session: SessionBuilder) {
    this.#session = session;
  }

  prompt({ content }: JsonObject): void {
    this.#inContext.add(this.#session.prompt({ content: content ?? "" }));
  }

  system({ content, sections, toolsAdded }: JsonObject): void {
    this.#hasSystemPrompt = true;
    this.#session.message("system", { size: sizeOf([content, sections, toolsAdded]) });
  }

  response(message: JsonObject, endTime: number | undefined): void {
    const session = this.#session;
    const finish = finishOf(message.stopReason);
    const request = {
      time: time(message.timestamp),
      endTime,
      model: name(message.responseModel ?? message.model),
      provider: name(message.provider),
    };
    // pi runs none of the calls of a response that broke off, and never sends it back.
    if (finish === "error" || finish === "interrupted") {
      session.response({
        ...request,
        usage: partialUsageOf(message.usage),
        outcome: "failed",
        httpStatus: count(HTTP_STATUS.exec(name(message.errorMessage) ?? "")?.[0]),
        error: finish === "interrupted" ? "aborted" : undefined,
      });
      if (finish === "error") session.mayEndTurn(finish);
      else session.endTurn(finish);
      return;
    }

    const blocks = blocksOf(message.content);
    const calls = blocks.filter(({ type }) => type === "toolCall");
    const size = sizeOf(blocks.map((block) => block.arguments ?? block));
    session.response({
      ...request,
      usage: usageOf(message.usage),
      costIsEstimate: object(object(message.usage).cost).totalFromProvider !== true || undefined,
      outputSize: size || EMPTY,
      inputKept: this.#hasSystemPrompt || undefined,
      callsTools: finish === "tools" || calls.length > 0,
    });
    this.#inContext.add(session.message("assistant", { content: blocks, size }));
    this.#waiting.clear();
    for (const { type, id, name: tool, arguments: input } of blocks) {
      if (type === "toolCall") {
        const diff = (tool === "write" && object(input).content !== undefined) || undefined;
        const key = session.call({ id: asId(id), tool: asId(tool), input, diff });
        this.#waiting.set(id, { key, tool });
      } else if (!PROSE.has(type)) session.unread(type, "assistant/", ["toolCalls", "edits"]);
    }
    if (calls.length > 0 || finish === "tools") return;
    if (typeof finish === "string") session.endTurn(finish);
    else session.mayEndTurn(finish ?? NO_STOP_REASON);
  }

  /** `outcomeOf` is given the tool that was called. Returns the result's key. */
  result(message: JsonObject, outcomeOf: (tool: unknown) => ResultEvent): string {
    const session = this.#session;
    const call = this.#waiting.get(message.toolCallId);
    this.#waiting.delete(message.toolCallId);
    readNestedCalls(object(message.nestedCalls), session);
    const key = session.result(outcomeOf(call?.tool ?? message.toolName));
    if (call && textSize(object(message.details).diff)) {
      session.amend("toolCalls", call.key, { diff: true });
    }
    this.say("tool", message.content, asId(message.toolCallId));
    if (message.usage !== undefined) this.sideCall("other", message);
    return key;
  }

  sideCall(purpose: Exclude<Purpose, "step">, { usage, model, provider }: JsonObject): void {
    this.#session.sideCall(purpose, {
      usage: sideUsageOf(usage),
      model: name(model) ?? NO_MODEL,
      provider: name(provider),
    });
  }

  /** Something enters the context. */
  say(role: Role, content: unknown, callId?: string): void {
    this.#inContext.add(this.#session.message(role, { content: content ?? "", callId }));
  }

  /** Returns whether any of the entries was in the context. */
  evict(keys: readonly string[]): boolean {
    const held = keys.filter((key) => this.#inContext.delete(key));
    for (const key of held) this.#session.amend("messages", key, { evicted: true });
    return held.length > 0;
  }
}
