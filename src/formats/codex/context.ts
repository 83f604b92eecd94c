import { textSize } from "../../builder/content.ts";
import { count, object, objects } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { type Cell, EMPTY, type MissingReason } from "../../model/cell.ts";
import type { Role } from "../../model/facts.ts";
import type { CodexThread } from "./thread.ts";

/** Codex sends its own notes with the role `user`, in tags or under this heading. */
const INJECTED = /^\s*(?:<(?:[a-z]+(?:_[a-z]+)+|skill)[ >]|# AGENTS\.md instructions)/;
const WORKING_FOLDER = /^<environment_context>\s*<cwd>([^<]+)<\/cwd>/;
const FINISHED = /^<subagent_notification>\s*\{"agent_\w+":"([\w-]+)","status":\{"completed"/;
const HEAD = 1000;

const unseen = (detail: string): MissingReason => ({ cause: "blind-spot", detail });

const NO_TOOLS: MissingReason = {
  ...unseen("the definitions of the tools are not in the rollout"),
  fix: "Use a current Codex with a code-mode model: only then are the definitions written.",
};
const ELSEWHERE = unseen("after a fork or a revert, the earlier history stays in another rollout");
const WITHDRAWN = unseen("turns were rolled back, and their records stay in the rollout");
const SEALED = unseen("a compaction on the server leaves an encrypted summary");

export function sizeOfParts(parts: unknown): number {
  let size = 0;
  for (const part of objects(parts)) size += textSize(part.text) + textSize(part.encrypted_content);
  return size;
}

/** What enters a thread's context besides responses and results, and what empties it. */
export class ThreadContext {
  /** The key of a compaction that awaits the size of the new context. */
  compaction: string | undefined;
  readonly #thread: CodexThread;
  readonly #instructions: number;
  #hasTools = false;
  #hidden: MissingReason | undefined;
  #prompts = 0;

  constructor(thread: CodexThread, meta: JsonObject) {
    this.#thread = thread;
    this.#instructions = textSize(object(meta.base_instructions).text);
    this.#add("system", this.#instructions);
    if (thread.header.refers) this.#hide(ELSEWHERE);
  }

  /** Whether the next request can be rebuilt from the rollout. */
  get kept(): Cell<true> | undefined {
    if (this.#instructions === 0) return undefined;
    return this.#hidden ?? (this.#hasTools || NO_TOOLS);
  }

  toolsDefined(): void {
    this.#hasTools = true;
  }

  rolledBack(): void {
    this.#hide(WITHDRAWN);
  }

  /** Takes a message that no response of this thread wrote, and gives its role. */
  message(message: JsonObject): Role {
    const thread = this.#thread;
    const parts = objects(message.content);
    const size = sizeOfParts(parts);
    const event = { key: thread.keyOf(size), size: size || EMPTY, content: parts.at(-1)?.text };
    if (message.role === "developer" || message.role === "system") {
      // Newer releases write the base instructions again, as a message.
      if (size !== this.#instructions) thread.session.message("system", event);
      return "system";
    }
    const head = textOf(parts[0]?.text)?.head(HEAD) ?? "";
    thread.cwd ??= WORKING_FOLDER.exec(head)?.[1];
    if (message.role !== "user" || INJECTED.test(head)) {
      thread.session.message("context", { ...event, finishedChild: FINISHED.exec(head)?.[1] });
      return "context";
    }
    thread.session.prompt(event);
    if (thread.turn === undefined) thread.milestone("turn", `${this.#prompts++} ${size}`);
    return "user";
  }

  /** A copied item is not the thread's work, but it fills its context all the same. */
  inherit(item: JsonObject): void {
    const texts = textSize(item.arguments) + textSize(item.input) + textSize(item.output);
    const size = texts + sizeOfParts(item.content) + sizeOfParts(item.output);
    if (size !== this.#instructions) this.#add("context", size);
  }

  /** A compaction leaves the instructions and a new history. */
  replace(compacted: JsonObject): void {
    const summary = textSize(compacted.message);
    const history = objects(compacted.replacement_history);
    const size = history.reduce((sum, item) => sum + sizeOfParts(item.content), 0) || summary;
    this.#hidden = undefined;
    this.#add("system", this.#instructions);
    this.#add("context", size);
    if (summary === 0) this.#hide(SEALED);
  }

  /** After a compaction comes a count with no input, whose total estimates the new context. */
  tokenCount(payload: JsonObject): void {
    const key = this.compaction;
    const last = object(object(payload.info).last_token_usage);
    this.compaction = undefined;
    if (key === undefined || count(last.input_tokens) !== 0) return;
    this.#thread.session.amend("compactions", key, { tokensAfter: count(last.total_tokens) });
  }

  #hide(why: MissingReason): void {
    this.#hidden = why;
    this.#add("context", why);
  }

  #add(role: Role, size: number | MissingReason): void {
    const key = this.#thread.keyOf(typeof size === "number" ? size : role);
    if (size !== 0) this.#thread.session.message(role, { key, size });
  }
}
