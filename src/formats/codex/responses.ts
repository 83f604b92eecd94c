import { type Counts, lackingUsage } from "../../builder/usage.ts";
import { asId, count, name, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { ABSENT, type Cell, type MissingReason, PENDING } from "../../model/cell.ts";
import type { LossFacts, ModelCallFacts } from "../../model/facts.ts";
import type { CodexThread } from "./thread.ts";
import { hostedFee } from "./tools.ts";
import { countsOf, RunningTotal, signatureOf, usageFrom } from "./usage.ts";

const SKIPPED: LossFacts = {
  cause: "lost",
  detail: "the running total of tokens exceeds the responses",
};
const NO_ITEMS: LossFacts = {
  cause: "lost",
  detail: "a response has usage and no items",
  tables: ["toolCalls", "edits", "messages"],
};
const NO_TURN: LossFacts = { cause: "lost", detail: "a response is in no turn", tables: ["turns"] };
const BROKEN_OFF: MissingReason = {
  cause: "interrupted",
  detail: "the turn was aborted during a request",
};
const MAY_BE_SUMMARY: MissingReason = {
  cause: "absent",
  detail: "a response may have been a compaction's",
};
const UNMETERED: MissingReason = {
  cause: "blind-spot",
  detail: "a compaction's model call has no usage",
};
const EARLIER_TIER: MissingReason = {
  cause: "blind-spot",
  detail: "the thread's service tier is recorded only from a later turn on",
};

interface OpenResponse {
  key: string;
  /** It may be the rest of one that another copy of the file holds whole, so it has no row. */
  partial: boolean;
  id?: string;
  size: number;
  calls: number;
  searches: number;
  /** An item of it has been read, or a compaction explains why not. */
  hasItems?: boolean;
  /** Only the next records can tell whether it is a step. */
  mayBeSummary?: boolean;
  metered?: boolean;
  /** Its usage came before its items, as some releases write it. */
  meteredFirst: boolean;
  /** A result has come, so the next item belongs to another response. */
  answered?: boolean;
}

/** Groups a thread's items into model responses, and gives each its usage. */
export class Responses {
  model: string | undefined;
  provider: string | undefined;
  contextWindow: number | undefined;
  inputKept: Cell<true> | undefined;
  /** The user has been shown the next message, as a summary never is. */
  shown = false;
  /** Nothing has followed a compaction, as in a turn that was asked only for that. */
  justCompacted = false;
  readonly #thread: CodexThread;
  readonly #total: RunningTotal;
  /** Left out in a scheme that has no usage to wait for. */
  readonly #unmetered: MissingReason | undefined;
  #current: OpenResponse | undefined;
  #tier: string | undefined;
  /** The responses from before the thread's first settings, until those come. */
  #beforeSettings: OpenResponse[] | undefined = [];
  #lastInput: number | undefined;
  #hasUsageRecords = false;
  #begun = 0;

  constructor(thread: CodexThread, metered: boolean) {
    this.#thread = thread;
    this.#total = new RunningTotal(!thread.inherits);
    this.#unmetered = metered ? PENDING : undefined;
  }

  /** The last response is whole and asks for nothing more. */
  get final(): boolean {
    const response = this.#current;
    return response?.metered === true && response.size > 0 && response.calls === 0;
  }

  settings(tier: string | undefined): void {
    const earlier = tier && tier !== "default" ? this.#beforeSettings : undefined;
    for (const response of earlier ?? []) this.#amend(response, { tier: EARLIER_TIER });
    this.#beforeSettings = undefined;
    this.#tier = tier;
  }

  /** Takes an item that the model wrote, and gives the key of its response. */
  item(item: JsonObject, size: number, isCall = false): string {
    let response = this.#current;
    if (!response || (!response.meteredFirst && (response.metered || response.answered))) {
      response = this.#begin(false, size);
    } else if (size > 0) {
      response.size += size;
      this.#amend(response, { outputSize: response.size });
    }
    const fee = hostedFee(item.type, object(item.action).type);
    if (fee?.webSearches) fee.webSearches = ++response.searches;
    if (fee) this.#amend(response, fee);
    response.hasItems = true;
    if (isCall) {
      response.calls++;
      this.#confirm(response);
    } else if (item.type === "message") {
      if (!this.shown) this.#suspectSummary(response);
      this.shown = false;
    }
    return response.key;
  }

  /** Records are missing here, and what follows may belong to another response. */
  gap(): void {
    const response = this.#current;
    if (!response) return;
    if (response.calls === 0) this.#amend(response, { outcome: MAY_BE_SUMMARY });
    response.partial = true;
  }

  answered(): void {
    if (this.#current) this.#current.answered = true;
  }

  usageRecord(payload: JsonObject): void {
    this.#hasUsageRecords = true;
    const id = asId(payload.response_id);
    if (id !== undefined && id === this.#current?.id) return;
    if (this.#thread.header.facts.agent === "guardian") this.#thread.noteReview("reviewer", id);
    const signature = `${id} ${signatureOf(countsOf(payload.thread_token_usage))}`;
    const response = this.#meter(countsOf(payload.usage), signature, name(payload.model));
    response.id = id;
    response.meteredFirst = false;
  }

  tokenCount(payload: JsonObject): void {
    if (this.#hasUsageRecords) return;
    const info = object(payload.info);
    this.contextWindow = count(info.model_context_window) ?? this.contextWindow;
    const { copied, own, inherits, session } = this.#thread;
    const used = this.#total.read(info, this.#current !== undefined && !this.#current.metered);
    // A thread's own part opens by repeating the last count of its source.
    if (!used || copied || (own && inherits && this.#begun === 0)) return;
    if (used.skipped) session.lose(SKIPPED);
    this.#meter(used.counts, used.signature, undefined);
  }

  /** Marks the model call that wrote a summary, and gives the context's size before it. */
  compacted(responseId: string | undefined, hasSummary: boolean): number | undefined {
    const last = this.#current;
    const looksLikeIt = last?.calls === 0 && (hasSummary || last.size === 0);
    const wroteIt =
      last &&
      (responseId === undefined || last.id === undefined ? looksLikeIt : responseId === last.id);
    if (wroteIt) {
      last.hasItems = true;
      this.#amend(last, { purpose: "compaction" });
    } else if (!this.#thread.gapped) {
      this.#thread.session.sideCall("compaction", {
        model: this.model,
        ...lackingUsage(UNMETERED),
      });
    }
    this.close();
    this.justCompacted = true;
    return this.#lastInput;
  }

  /** `busy` says that a tool was running, so that no further request can have been under way. */
  aborted(busy: boolean): void {
    const wasUnderWay = this.#current !== undefined && !this.#current.metered;
    this.close(BROKEN_OFF);
    if (wasUnderWay || busy) return;
    this.#thread.session.response({ model: this.model, outcome: BROKEN_OFF });
  }

  close(why: MissingReason = ABSENT): void {
    const response = this.#current;
    this.#current = undefined;
    this.justCompacted = false;
    if (!response) return;
    this.#confirm(response);
    if (!response.hasItems) this.#thread.session.lose(NO_ITEMS);
    if (response.metered || !this.#unmetered) return;
    this.#amend(response, { ...lackingUsage(why), model: this.model ?? why });
  }

  #amend({ key, partial }: OpenResponse, facts: ModelCallFacts): void {
    if (!partial) this.#thread.session.amend("modelCalls", key, facts);
  }

  /** A file may end between a summary and the `compacted` record that shows it to be one. */
  #suspectSummary(response: OpenResponse): void {
    if (response.calls > 0 || !this.#unmetered || this.#thread.turn === undefined) return;
    response.mayBeSummary = true;
    this.#amend(response, { outcome: MAY_BE_SUMMARY });
  }

  #confirm(response: OpenResponse): void {
    if (response.mayBeSummary) this.#amend(response, { outcome: "ok" });
    response.mayBeSummary = false;
  }

  #begin(meteredFirst: boolean, size: number, partial = this.#thread.afterGap): OpenResponse {
    this.close();
    const thread = this.#thread;
    const { session } = thread;
    const key = thread.keyOf(thread.numbered ? "" : this.#begun);
    const why = this.#unmetered;
    this.#begun++;
    this.#current = { key, partial, size, calls: 0, searches: 0, meteredFirst };
    this.#beforeSettings?.push(this.#current);
    if (why && session.turn === null) session.lose(NO_TURN);
    if (partial) return this.#current;
    session.response({
      key,
      provider: this.provider,
      tier: this.#tier,
      inputKept: this.inputKept,
      contextWindow: this.contextWindow,
      model: this.model ?? why,
      usage: lackingUsage(why),
      outputSize: size || undefined,
    });
    return this.#current;
  }

  #meter(counts: Counts, signature: string, model: string | undefined): OpenResponse {
    const thread = this.#thread;
    let response = this.#current;
    // Releases that have no ordinals may write a response's usage before its items.
    if (!response || response.metered) {
      response = this.#begin(!thread.numbered, 0, thread.gapped);
      this.#suspectSummary(response);
    }
    response.metered = true;
    this.#lastInput = counts.input;
    thread.milestone("total", signature);
    const facts: ModelCallFacts = usageFrom(counts);
    facts.model = this.model ?? model ?? ABSENT;
    facts.contextWindow = this.contextWindow;
    this.#amend(response, facts);
    return response;
  }
}
