import { type Hole, PENDING } from "../../../model/cell.ts";
import type { ModelCallFacts, Purpose } from "../../../model/facts.ts";
import type { Event, Route } from "../events.ts";
import type { Rows } from "./rows.ts";

const UNMETERED: Partial<Record<Purpose, Hole>> = {
  title: {
    cause: "blind-spot",
    detail: "dsh never records usage for the title call",
    fix: "Disable dsh's session-title-llm plugin, so that no unmetered call is made.",
  },
  other: { cause: "blind-spot", detail: "dsh never records usage for a web search's model call" },
  compaction: { cause: "blind-spot", detail: "a compaction has no usage" },
};

const NO_SUMMARY: Hole = { cause: "lost", detail: "a compaction has no summary and no error" };

/** The model calls that dsh makes outside the agent's loop. */
export class SideCalls {
  readonly #rows: Rows;
  #title: string | undefined;
  #compaction: string | undefined;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  request({ purpose, model, provider }: Event<"side-request">): void {
    const key = this.#begin(purpose, { model, provider, endTime: UNMETERED[purpose] });
    this.#leaveUnmetered(key, purpose);
    if (purpose === "title") this.#title = key;
  }

  titled({ time }: Event): void {
    if (this.#title !== undefined) this.#rows.add("modelCalls", this.#title, { endTime: time });
    this.#title = undefined;
  }

  startCompaction(): string {
    const usage = { input: PENDING, output: PENDING };
    this.#compaction = this.#begin("compaction", usage);
    return this.#compaction;
  }

  summary({ usage, model, provider, time }: Event<"summary">): void {
    const key = this.#compaction ?? this.startCompaction();
    this.#rows.add("modelCalls", key, { ...usage, model, provider, endTime: time });
    if (!usage) this.#leaveUnmetered(key, "compaction");
    this.#compaction = undefined;
  }

  endCompaction({ time, failed }: Event<"compaction-end">, route: Route): void {
    const key = this.#compaction;
    if (key === undefined) return;
    const outcome = failed ? "failed" : NO_SUMMARY;
    this.#rows.add("modelCalls", key, { ...route, outcome, retried: false, endTime: time });
    this.#leaveUnmetered(key, "compaction");
    this.#compaction = undefined;
  }

  #begin(purpose: Purpose, facts: ModelCallFacts): string {
    this.#rows.put("modelCalls", { ...facts, purpose });
    return this.#rows.key;
  }

  #leaveUnmetered(key: string, purpose: Purpose): void {
    this.#rows.add("modelCalls", key, { input: UNMETERED[purpose], output: UNMETERED[purpose] });
  }
}
