import type { Builder } from "../../builder/builder.ts";
import { stringOf, textSize } from "../../builder/content.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { asId, name, object, objects, time } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { ABSENT, type MissingReason } from "../../model/cell.ts";
import type { Outcome, ToolCallFacts } from "../../model/facts.ts";
import { outputOf, SHELL } from "./tools.ts";

const ENDED = new Map<unknown, "ok" | "error">([
  ["success", "ok"],
  ["error", "error"],
  ["cancelled", "error"],
]);
const UNDER_WAY = /^(?:validating|scheduled|awaiting_approval|executing|undefined)$/;
const NEW_STATUS: MissingReason = {
  cause: "unread",
  detail: "a call has a status that is not known",
};

const DENIAL = /(User) (?:denied|did not allow)|denied by policy/;
const MARKER_LENGTH = 200;

type CallPlace = Pick<ToolCallFacts, "time" | "turn" | "response">;

/** One chat's tool calls. Each is written again whenever its status changes. */
export class ChatCalls {
  readonly #session: SessionBuilder;
  readonly #out: Builder;
  readonly #ids = new Set<string | undefined>();
  /** Whether each call has ended. Old results are masked later on, so only the first one counts. */
  readonly #hasEnded = new Map<string, boolean>();

  constructor(session: SessionBuilder, out: Builder) {
    this.#session = session;
    this.#out = out;
  }

  mayInclude(id: string): boolean {
    return this.#ids.has(id) || this.#ids.has(undefined);
  }

  /** Reads a response's calls, and returns whether any of them is new. */
  read(calls: readonly JsonObject[], place: CallPlace): boolean {
    const before = this.#hasEnded.size;
    const uses = new Map<unknown, number>();
    for (const call of calls) {
      const id = asId(call.id);
      const nth = uses.get(id) ?? 0;
      uses.set(id, nth + 1);
      this.#ids.add(id);
      const key = `${place.response} ${id} ${nth}`;
      if (!this.#hasEnded.get(key)) this.#read(key, call, place);
    }
    return this.#hasEnded.size > before;
  }

  #read(key: string, call: JsonObject, place: CallPlace): void {
    const session = this.#session;
    const display = object(call.resultDisplay);
    const parts = objects(call.result);
    const ended = ENDED.has(call.status) || parts.length > 0;
    const facts: ToolCallFacts = {
      id: asId(call.id),
      ...this.#out.describeCall(asId(call.name), isObject(call.args) ? call.args : undefined),
      ...(ended && this.#outcomeOf(call, parts)),
      finished: ended || (UNDER_WAY.test(String(call.status)) ? undefined : NEW_STATUS),
    };
    if (display.isSubagentProgress) facts.effect ??= "spawn";
    if (this.#hasEnded.has(key)) session.amend("toolCalls", key, facts);
    else session.call({ key, ...facts, ...place });
    this.#hasEnded.set(key, ended);

    const { spawned, effect, status } = facts;
    const about = { key, callId: key, time: place.time, turn: place.turn };
    if (typeof spawned === "string" && spawned !== session.id) {
      this.#out.session(spawned, { parent: session.id });
    }
    if (effect === "edit" && status === "ok") {
      const path = name(stringOf(display.filePath)) ?? facts.path;
      session.edit({ ...about, path, diff: textSize(display.fileDiff) > 0 || undefined });
    }
    const { error } = object(object(parts[0]?.functionResponse).response);
    const denial = DENIAL.exec(textOf(error)?.head(MARKER_LENGTH) ?? "");
    if (!denial) return;
    session.approval({ ...about, decision: "denied", decidedBy: denial[1] ? "user" : "policy" });
  }

  #outcomeOf(call: JsonObject, parts: JsonObject[]): Outcome {
    const tool = asId(call.name);
    const output = outputOf(tool, parts, call.resultDisplay);
    const status = ENDED.get(call.status);
    if (tool === undefined) output.exitCode = ABSENT;
    else if (tool === SHELL && status === "error" && output.content) output.exitCode ??= null;
    return this.#out.describeResult(tool, {
      status: status ?? (call.status === undefined ? undefined : NEW_STATUS),
      ...output,
      error: call.status === "cancelled" ? "cancelled" : undefined,
      endTime: time(call.timestamp),
      spawned: asId(call.agentId),
    });
  }
}
