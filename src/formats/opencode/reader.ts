import type { Builder } from "../../builder/builder.ts";
import { orderAt } from "../../builder/cursor.ts";
import { finishOf } from "../../builder/providers.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { BROKE_OFF, lackingUsage, readUsage, type UsageLayout } from "../../builder/usage.ts";
import { count, object } from "../../builder/values.ts";
import { EMPTY, lowerBound, type MissingReason, PENDING } from "../../model/cell.ts";
import type { LossFacts, Usage } from "../../model/facts.ts";
import { words } from "../declare.ts";
import type { MessageInfo, MessagePart, SessionInfo } from "./message.ts";

const KEYS: UsageLayout["keys"] = {
  input: "input",
  output: "output",
  reasoning: "reasoning",
  "cache.read": "cacheRead",
  "cache.write": "cacheWrite",
  total: "total",
};

const PARTS = new Set<unknown>(
  words(`text reasoning file agent subtask compaction tool step-start step-finish snapshot patch
    retry`),
);

const UNMETERED: MissingReason = {
  cause: "blind-spot",
  detail: "OpenCode records no usage for a title",
};
const NO_FINISH: MissingReason = { cause: "absent", detail: "a response has no finish reason" };
const NO_PROMPT: LossFacts = { cause: "lost", detail: "a response's prompt is not in the log" };
const BELOW_TOTAL: LossFacts = {
  cause: "lost",
  detail: "the session's total of tokens is above that of its messages",
};

/** Releases differ in what `input` and `output` include. A total settles it, and the oldest have none. */
function usageOf({ tokens, cost }: MessagePart, provider: unknown, mayReason: boolean): Usage {
  const hasTotal = object(tokens).total !== undefined;
  const usage = readUsage(tokens, {
    keys: KEYS,
    inputIncludesCache: hasTotal || provider === "anthropic" ? false : undefined,
    outputIncludesReasoning: hasTotal || undefined,
  });
  // OpenCode writes 0 for reasoning that is not counted apart, and for a cost that it has no price for.
  if (mayReason) usage.reasoning ||= undefined;
  return { ...usage, cost: cost || undefined };
}

/** The parts of each request of a message. As a rule it has one. */
function stepsOf(parts: readonly MessagePart[]): MessagePart[][] {
  const steps: MessagePart[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start" && steps.at(-1)?.some(isStepMark)) steps.push([]);
    steps.at(-1)?.push(part);
  }
  return steps;
}

const isStepMark = ({ type }: MessagePart) => type === "step-start" || type === "step-finish";

const sizeOfAll = (parts: readonly MessagePart[]) =>
  parts.reduce((sum, { size }) => sum + size, 0) || EMPTY;

/** Reads the messages of one session, in order. */
export class MessageReader {
  readonly #session: SessionBuilder;
  readonly #createdAt: number;
  readonly #seen = new Set<unknown>();
  #needsTitle: boolean;
  #output = 0;
  #prunedAt = 0;

  constructor({ id, parent, agent, version, cwd, created }: SessionInfo, out: Builder<never>) {
    const anonymous = id === undefined || undefined;
    this.#session = out.session(id ?? out.file, {
      anonymous,
      parent,
      agent: parent && agent,
      version,
      cwd,
    });
    this.#createdAt = created ?? 0;
    this.#needsTitle = parent === undefined;
  }

  read(message: MessageInfo, parts: readonly MessagePart[]): void {
    const session = this.#session;
    const { id, role, created } = message;
    if (id !== undefined && this.#seen.has(id)) return;
    this.#seen.add(id);
    for (const { tokens } of parts) this.#output += count(object(tokens).output) ?? 0;
    // A fork opens with copies of its source's messages, which are older than itself.
    if (created !== undefined && created < this.#createdAt) {
      this.#needsTitle = false;
      this.#notePruning(parts);
      return;
    }
    session.at({ key: id, time: created });
    for (const { type } of parts) if (!PARTS.has(type)) session.unread(type, "part/");
    if (role === "user") this.#prompt(message, parts);
    else if (role === "assistant") this.#answer(message, parts);
    else session.unread(role, "message/");
    this.#notePruning(parts);
  }

  checkTotal(output: unknown): void {
    if ((count(output) ?? 0) > this.#output) this.#session.lose(BELOW_TOTAL);
  }

  /** OpenCode clears old results from the newest back, so a later time belongs to a later pass. */
  #notePruning(parts: readonly MessagePart[]): void {
    for (const { id, call } of parts) {
      const time = call?.pruned;
      if (time === undefined || time < this.#createdAt) continue;
      if (time > this.#prunedAt) {
        // It lies ahead of the message being read, and must not move the session on.
        const place = { time, order: orderAt(time), turn: null };
        this.#session.amend("compactions", `pruned ${id}`, {
          ...place,
          trigger: "prune",
          partial: true,
        });
      }
      this.#prunedAt = time;
    }
  }

  #prompt({ hasTitle }: MessageInfo, parts: readonly MessagePart[]): void {
    const session = this.#session;
    const said = { size: sizeOfAll(parts), text: parts.find(({ text }) => text)?.text };
    if (
      parts.length > 0 &&
      parts.every(({ type, isSynthetic }) => isSynthetic || type === "compaction")
    ) {
      session.message("context", { ...said, size: lowerBound(said.size) });
      return;
    }
    session.prompt(said);
    const unmetered = { model: UNMETERED, usage: lackingUsage(UNMETERED) };
    if (this.#needsTitle) session.sideCall("title", { ...unmetered, key: "title" });
    if (hasTitle) session.sideCall("title", unmetered);
    this.#needsTitle = false;
  }

  #answer(message: MessageInfo, parts: readonly MessagePart[]): void {
    const session = this.#session;
    const { id, prompt, completed, error } = message;
    if (prompt !== undefined && !this.#seen.has(prompt)) session.lose(NO_PROMPT);
    for (const [index, step] of stepsOf(parts).entries()) {
      this.#calls(step, this.#response(message, step, index));
    }

    const finish = finishOf(message.finish ?? parts.findLast(isStepMark)?.finish);
    session.at({ key: `${id}/end`, time: completed });
    if (error !== undefined) {
      session.mayEndTurn(error === "MessageAbortedError" ? "interrupted" : "error");
    } else if (message.isSummary) session.compaction({});
    else if (parts.some(({ call }) => call) || finish === "tools") return;
    else if (finish || completed) session.mayEndTurn(finish ?? NO_FINISH);
  }

  #calls(step: readonly MessagePart[], response: string | null): void {
    const session = this.#session;
    // With no request before it, a command is one that the user ran.
    const calls = step
      .flatMap(({ call }) => call ?? [])
      .filter(({ facts }) => response !== null || facts.tool !== "bash");
    for (const { key, start, facts } of calls)
      session.at({ key, time: start }).call({ ...facts, response });
    for (const { key, end, facts, outcome, patched } of calls.sort(
      (a, b) => (a.end ?? 0) - (b.end ?? 0),
    )) {
      if (outcome) session.at({ key, time: end }).result({ ...outcome, callId: facts.id });
      for (const path of patched) session.edit({ callId: facts.id, path, diff: true });
    }
  }

  /** Returns its key, or `null` if the parts show no request. */
  #response(message: MessageInfo, step: readonly MessagePart[], index: number): string | null {
    const { created, completed, model, provider, error, httpStatus } = message;
    if (!step.some(isStepMark) && error === undefined) return null;
    const finish = step.find(({ type }) => type === "step-finish");
    const callsTools = step.some(({ call }) => call);
    const mayReason = provider === "anthropic" || step.some(({ type }) => type === "reasoning");
    const hasFailed = !finish && !callsTools && error !== undefined;
    // The message ends only after its calls have run.
    const firstCall = step.map(({ call }) => call?.start).find(Boolean);
    const lacking = lackingUsage(completed === undefined ? PENDING : BROKE_OFF);
    return this.#session.response({
      key: `${message.id}/${index}`,
      purpose: message.isSummary ? "compaction" : undefined,
      time: created,
      endTime: firstCall ?? completed,
      model,
      provider,
      ...(hasFailed
        ? { outcome: "failed", error, httpStatus }
        : {
            usage: finish ? usageOf(finish, provider, mayReason) : lacking,
            costIsEstimate: true,
            outputSize: sizeOfAll(step),
            callsTools,
          }),
    });
  }
}
