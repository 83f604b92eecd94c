import type { Hole } from "../../model/cell.ts";
import { Copies } from "./copies.ts";
import type { MappedEvent } from "./event.ts";

/** Tells apart events at one millisecond or one number. It is the finest step that such times allow. */
const TICK = 2 ** -11;

const STEPPED_BACK: Hole = {
  cause: "skewed",
  detail: "a record's time is earlier than that of one above it",
  fix: "If the times are right and the records are unsorted, map the time as common.order too.",
};

/** What one file has shown of one session so far. */
export class Thread {
  readonly id: string;
  readonly copies = new Copies();
  /** The key of the turn under way; `null` between turns, and `undefined` before the first. */
  turn: string | null | undefined;
  /** The latest attempt at a model request, if it failed. */
  failed: { key: string; id: string | undefined; attempt: number } | undefined;
  #time = 0;
  #order = 0;
  /** The latest time among the records, and in each of their lists that has times of its own. */
  readonly #latest = new Map<string, number>();

  constructor(id: string) {
    this.id = id;
  }

  /**
   * By the log's own numbers; without them by time, and as written where times are equal or
   * missing. `index` is the event's place among those of its record.
   */
  orderOf(
    event: MappedEvent,
    time: number | Hole | undefined,
    index: number,
  ): number | Hole | undefined {
    if (event.maps("sequence") || event.maps("order")) {
      const number = event.count("sequence") ?? event.amount("order") ?? event.time("order");
      return typeof number === "number" ? number + index * TICK ** 2 : number;
    }
    if (typeof time === "number" && this.#stepsBack(event, time)) return STEPPED_BACK;
    if (typeof time === "number" && time !== this.#time) {
      this.#time = time;
      this.#order = time;
    } else this.#order += TICK;
    return this.#order;
  }

  /** An event that is written when it ends may well have begun before those above it. */
  #stepsBack(event: MappedEvent, time: number): boolean {
    const list = event.listOf("time");
    const latest = this.#latest.get(list) ?? time;
    this.#latest.set(list, Math.max(latest, time));
    if (time >= latest) return false;
    const end = event.endTime();
    return typeof end !== "number" || end < latest;
  }
}
