import { basename } from "node:path";
import type { Builder } from "../../builder/builder.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { asId, count, name, object, time } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import type { JsonObject } from "../../input/json.ts";
import type { LossFacts } from "../../model/facts.ts";
import { words } from "../declare.ts";
import { Messages } from "./messages.ts";
import { resultOf } from "./tools.ts";
import { EntryTree } from "./tree.ts";

const IGNORED = new Set(words("custom model_change thinking_level_change label session_info"));

const LOSSES = {
  header: { cause: "lost", detail: "the session's header is missing" },
  parent: { cause: "lost", detail: "an entry's parent is not in the file" },
  shapeless: { cause: "absent", detail: "an entry has no type or no role" },
  undated: { cause: "absent", detail: "an entry of a fork has no time to tell it from a copy" },
  revived: {
    cause: "blind-spot",
    detail: "the session went back to entries that had left its context",
    tables: ["messages"],
  },
} satisfies Record<string, LossFacts>;

/** A file is named `<time>_<session id>.jsonl`. */
const sessionOfFile = (path: string) => /Z_([\w-]+)\.jsonl/.exec(basename(path))?.[1];

/** Format 1 has no entry ids, but no two of its entries have the same times and call id. */
function keyOf(entry: JsonObject, place: number): string {
  const { role, timestamp, toolCallId } = object(entry.message);
  if (entry.timestamp === undefined && timestamp === undefined) {
    return asId(entry.id) ?? `#${place}`;
  }
  return (
    asId(entry.id) ?? `${fingerprint([entry.type, entry.timestamp, role, timestamp, toolCallId])}`
  );
}

/** Reads the entries that follow one header. Each program that writes them extends it. */
export class SessionReader {
  protected readonly session: SessionBuilder;
  protected readonly messages: Messages;
  readonly #tree = new EntryTree();
  /** A fork opens with copies of its source's entries, which are older than itself. */
  readonly #forkedAt: number | undefined;
  #entries = 0;

  constructor(header: JsonObject | undefined, out: Builder) {
    const id = asId(header?.id) ?? sessionOfFile(out.file);
    const source = name(header?.parentSession ?? header?.branchedFrom);
    this.#forkedAt = source === undefined ? undefined : (time(header?.timestamp) ?? Infinity);
    this.session = out.session(id ?? out.file, {
      anonymous: id === undefined || undefined,
      piece: id === undefined || undefined,
      cwd: name(header?.cwd),
      forkOf: source && sessionOfFile(source),
      metered: true,
    });
    this.messages = new Messages(this.session);
    if (!header) this.session.lose(LOSSES.header);
  }

  read(entry: JsonObject): void {
    const key = keyOf(entry, ++this.#entries);
    if (this.#tree.has(key)) return;
    this.#attach(key, entry.parentId === null ? null : asId(entry.parentId));

    // Format 1 stamped a copied entry anew, but not the message inside it.
    const born = time(object(entry.message).timestamp) ?? time(entry.timestamp);
    if (this.#forkedAt !== undefined) {
      if (born === undefined || this.#forkedAt === Infinity) this.session.lose(LOSSES.undated);
      if (born === undefined || born < this.#forkedAt) return;
    }
    // An id has only eight digits, so alone it could recur in an unrelated session.
    const origin = born === undefined ? undefined : `${key}@${born}`;
    this.session.at({ key, time: time(entry.timestamp), origin });
    this.entry(entry);
  }

  #attach(key: string, parent: string | null | undefined): void {
    if (typeof parent === "string" && !this.#tree.has(parent)) this.session.lose(LOSSES.parent);
    else if (parent !== undefined) {
      const abandoned = this.#tree.rewindTo(parent);
      if (abandoned) this.messages.evict(abandoned);
      else this.session.lose(LOSSES.revived);
    }
    this.#tree.append(key);
  }

  /** Takes all but the entries from `firstKept` on out of the context. */
  protected clearContext(firstKept: unknown): void {
    this.messages.evict(this.#tree.compact(asId(firstKept)));
  }

  protected entry(entry: JsonObject): void {
    const messages = this.messages;
    const type = name(entry.type);
    if (type === "message") this.message(object(entry.message), time(entry.timestamp));
    else if (type === "custom_message") messages.say("context", entry.content);
    else if (type === "usage") messages.sideCall("other", entry);
    else if (type === "compaction") {
      this.clearContext(entry.firstKeptEntryId);
      this.session.compaction({ tokensBefore: count(entry.tokensBefore) });
      messages.sideCall("compaction", entry);
      messages.say("context", entry.summary);
    } else if (type === "branch_summary") {
      messages.sideCall("other", entry);
      messages.say("context", entry.summary);
    } else if (type === "context_edit") {
      const wasInContext = messages.evict([String(entry.targetId)]);
      if (wasInContext && entry.replacement)
        messages.say("context", object(entry.replacement).content);
    } else if (type === undefined) this.session.lose(LOSSES.shapeless);
    else if (!IGNORED.has(type)) this.session.unknownRecord(type, entry);
  }

  protected message(message: JsonObject, written: number | undefined): void {
    const messages = this.messages;
    const role = name(message.role);
    if (role === "user") messages.prompt(message);
    else if (role === "assistant") messages.response(message, written);
    else if (role === "toolResult") messages.result(message, (tool) => resultOf(message, tool));
    else if (role === "custom" || role === "hookMessage") messages.say("context", message.content);
    else if (role === "system") messages.system(message);
    else if (role === "bashExecution") {
      // The user ran this command, so it is no call of the agent's.
      if (message.excludeFromContext !== true) messages.say("context", message.output);
    } else if (role === undefined) this.session.lose(LOSSES.shapeless);
    else this.session.unread(role, "message/");
  }
}
