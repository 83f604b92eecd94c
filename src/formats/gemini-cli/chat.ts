import type { Builder } from "../../builder/builder.ts";
import { sizeOf, stringOf, textSize } from "../../builder/content.ts";
import { isPlaceholder } from "../../builder/marks.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import type { Note } from "../../builder/sink.ts";
import { tablesAtRisk } from "../../builder/unread.ts";
import { BROKE_OFF, lackingUsage, readUsage, type UsageLayout } from "../../builder/usage.ts";
import { asId, count, name, object, objects, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { type Text, textOf } from "../../input/text.ts";
import type { Cell, MissingReason } from "../../model/cell.ts";
import type { LossFacts, TurnEnd, Usage } from "../../model/facts.ts";
import { ChatCalls } from "./chat-calls.ts";
import { turnOn } from "./schemes.ts";
import { FINISH } from "./tools.ts";

const NO_REASON: MissingReason = {
  cause: "blind-spot",
  detail: "a chat does not say why a turn ended",
};

const REWOUND: MissingReason = {
  cause: "blind-spot",
  detail: "a rewind took messages out of the context",
};
/** Stands for the side calls that may have been made, of which not even the number is known. */
const UNLOGGED: MissingReason = {
  cause: "blind-spot",
  detail: "the model calls that route a prompt or compact the context are not logged",
  fix: turnOn("gemini_cli.api_response"),
};

const LOSSES = {
  prompt: {
    cause: "lost",
    detail: "a response follows no prompt",
    tables: ["turns", "messages", "modelCalls"],
  },
  call: { cause: "lost", detail: "a result has no call" },
  type: { cause: "absent", detail: "a message has no type" },
  list: { cause: "unread", detail: "a list of messages or of calls is no list" },
  masked: {
    cause: "redacted",
    detail: "a masked message may be a prompt, added context or a compaction's summary",
    tables: ["turns", "messages", "compactions"],
  },
  unwritten: {
    cause: "blind-spot",
    evidence: "tool-name",
    detail: "a response has neither text nor calls, as when its calls never ended",
    tables: ["toolCalls"],
  },
} satisfies Record<string, LossFacts>;

const OTHER_TYPES = new Set<unknown>(["user", "error", "info", "warning"]);
const INJECTED = /^(?:<(?:session|hook|loaded)_context>|System: )/;
const STAND_IN = /^\[?The previous response was interrupted/i;
const SNAPSHOT = "<state_snapshot>";
const MARKER_LENGTH = 80;

/** `tool` counts the prompt of a hosted tool. */
const TOKENS: UsageLayout = {
  inputIncludesCache: true,
  outputIncludesReasoning: false,
  keys: {
    input: "input",
    tool: "moreInput",
    output: "output",
    cached: "cacheRead",
    thoughts: "reasoning",
    total: "total",
  },
};

export function usageOf(tokens: JsonObject): Usage {
  // Alone, `tool` would pass for the whole input.
  return readUsage(tokens.input === undefined ? { ...tokens, tool: null } : tokens, TOKENS);
}

/** A message's content is a string, a part or a list of either. */
const textsOf = ({ content }: JsonObject): Text[] =>
  [content].flat().flatMap((part) => textOf(part) ?? textOf(object(part).text) ?? []);

/** A response that was written with no text and no calls. It may be written again with its calls. */
export interface SilentResponse {
  hasCalls: boolean;
}

export function reportUnwrittenCalls(
  notes: readonly Note<SilentResponse>[],
  out: Builder<never>,
  session: string,
): void {
  const silent = notes.find(({ value }) => !value.hasCalls);
  if (!silent) return;
  out.cite(silent);
  out.session(session).lose(LOSSES.unwritten);
}

/**
 * Reads one session's messages. A message is written again, whole, whenever it changes. What a
 * compaction or a rewind removes from the list happened all the same, and so stays.
 */
export class Chat {
  readonly session: SessionBuilder;
  readonly #out: Builder<SilentResponse>;
  readonly #calls: ChatCalls;
  /** The turn of each message so far. */
  readonly #turnOf = new Map<string, Cell<string>>();
  /** For each response that is silent so far, what to call when its calls come. */
  readonly #silent = new Map<string, () => void>();
  #lastInput: number | undefined;
  /** Nothing has happened since the turn seemed to end. */
  #ended = false;
  /** After a snapshot, the messages that a compaction keeps come again under new ids. */
  #history: "growing" | "reloaded" | "copying" = "growing";

  constructor(session: SessionBuilder, out: Builder<SilentResponse>) {
    this.session = session;
    this.#out = out;
    this.#calls = new ChatCalls(session, out);
  }

  read(record: JsonObject): void {
    const { $patch, $rewindTo, id, type, content } = record;
    if ($rewindTo !== undefined) {
      this.session
        .at({ key: `rewind to ${asId($rewindTo)}` })
        .message("context", { size: REWOUND });
      this.#stop();
    } else if ($patch !== undefined) {
      if (object($patch).removeIds !== undefined) this.#history = "growing";
    } else if ((id ?? type ?? content) === undefined) this.session.unknownRecord(type, record);
    else this.#message(record);
  }

  set(fields: JsonObject): void {
    const reloads = (fields.sessionId ?? fields.messages) !== undefined;
    if (reloads && this.#history === "growing") this.#history = "reloaded";
    this.readList(fields);
    if (fields.messages !== undefined) this.#history = "growing";
  }

  readList({ messages, summary }: JsonObject): void {
    for (const message of this.#listed(messages)) {
      this.#out.cite(message);
      this.#message(message);
    }
    // A summary is written when a subagent ends, or when a later session tidies up.
    if (summary !== undefined) this.#stop();
  }

  #listed(list: unknown): JsonObject[] {
    if (list && !Array.isArray(list)) this.session.lose(LOSSES.list);
    return objects(list);
  }

  #message(message: JsonObject): void {
    const { session } = this;
    const { type, timestamp } = message;
    const id = asId(message.id) ?? `${type} ${name(timestamp) ?? this.#turnOf.size}`;
    const isNew = !this.#turnOf.has(id);
    if (isNew) {
      session.at({ key: id, time: time(timestamp) });
      this.#turnOf.set(id, session.turn);
    }
    if (type === "gemini") this.#fromModel(id, message, isNew);
    else if (name(type) === undefined) session.lose(LOSSES.type);
    // A message of an unknown type may get its calls only when it is written again.
    else if (!OTHER_TYPES.has(type)) session.unread(type, "", tablesAtRisk(message));
    else if (!isNew) return;
    else if (type === "user") this.#fromUser(message);
    else if (type === "error") {
      session.error({});
      if (!this.#ended) this.#mayEnd("error");
    } else {
      const notice = textsOf(message)[0]?.head(MARKER_LENGTH);
      if (notice === "Request cancelled.") this.#mayEnd("interrupted");
      else if (message.content === undefined) this.#stop();
    }
  }

  #fromUser(message: JsonObject): void {
    const { session } = this;
    const texts = textsOf(message);
    const [text] = texts;
    const results = objects(objects(message.content).map((part) => part.functionResponse));
    if (this.#history === "reloaded" && text?.includes(SNAPSHOT)) {
      this.#history = "copying";
      session.compaction({ tokensBefore: this.#lastInput });
      session.sideCall("compaction", { outcome: UNLOGGED });
    }
    const head = text?.head(MARKER_LENGTH) ?? "";
    const isMasked = isPlaceholder(head) && results.length === 0;
    if (isMasked) session.lose(LOSSES.masked);
    if (isMasked && this.#history === "reloaded") this.#history = "copying";
    const isInTurn = isMasked && session.turn !== null && !this.#ended;
    if (this.#history === "copying" || isInTurn || INJECTED.test(head)) {
      session.message("context", { content: message.content ?? "" });
    } else if (results.length > 0) {
      const ids = results.flatMap((result) => asId(stringOf(result.id)) ?? []);
      if (!ids.every((id) => this.#calls.mayInclude(id))) session.lose(LOSSES.call);
    } else {
      session.endTurn(NO_REASON, { time: NO_REASON });
      session.startTurn();
      session.prompt({ content: texts });
      session.sideCall("routing", { outcome: UNLOGGED });
      this.#ended = false;
    }
  }

  #fromModel(id: string, message: JsonObject, isNew: boolean): void {
    const { session } = this;
    const { tokens, model, toolCalls, content } = message;
    // Gemini CLI writes some messages in the model's name: copies, canned replies and stand-ins.
    const said = textOf(content)?.head(MARKER_LENGTH);
    if (
      !tokens &&
      !model &&
      !toolCalls &&
      (this.#history === "copying" || said === undefined || STAND_IN.test(said))
    ) {
      if (isNew) session.message("context", { content: content ?? "" });
      return;
    }
    const turn = this.#turnOf.get(id);
    if (turn === null) session.lose(LOSSES.prompt);
    this.#history = "growing";
    this.#lastInput = count(object(tokens).input);

    const calls = this.#listed(toolCalls);
    const spoken = sizeOf(textsOf(message));
    const thought = objects(message.thoughts).map(({ description }) => textSize(description));
    const size = thought.reduce((a, b) => a + b, spoken + sizeOf(calls.map(({ args }) => [args])));
    const facts = {
      model: name(model),
      outputSize: size || undefined,
      ...(tokens === null ? lackingUsage(BROKE_OFF) : usageOf(object(tokens))),
    };
    if (isNew) session.response(facts);
    else session.amend("modelCalls", id, facts);
    const place = { response: id, turn, time: time(message.timestamp) };
    if (this.#calls.read(calls, place) || isNew) this.#ended = false;

    if (calls.length > 0) {
      this.#silent.get(id)?.();
      this.#silent.delete(id);
      const done = calls.some((call) => call.name === FINISH && call.status === "success");
      if (done && (turn ?? session.turn) === session.turn) this.#mayEnd("completed");
    } else if (isNew && spoken > 0) this.#mayEnd(NO_REASON);
    else if (isNew) this.#awaitCalls(id);
  }

  #awaitCalls(id: string): void {
    const response = { hasCalls: false };
    const changed = this.#out.draft(this.session.id, id, response);
    this.#silent.set(id, () => {
      response.hasCalls = true;
      changed();
    });
  }

  #mayEnd(end: Cell<TurnEnd>, when?: MissingReason): void {
    this.session.mayEndTurn(end, { time: when });
    this.#ended = true;
  }

  /** The agent is no longer at work, and the log does not say since when. */
  #stop(): void {
    if (!this.#ended) this.#mayEnd(NO_REASON, NO_REASON);
  }
}
