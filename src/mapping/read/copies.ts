import type { RuleKind } from "../language.ts";
import type { MappedEvent } from "./event.ts";

/** Whether a time is finer than a second, so that two records hardly share it by chance. */
const hasFineTime = (event: MappedEvent) =>
  /:\d\d[.,]\d|^\d{9,}\.\d|^\d{12}/.test(String(event.written("time")));

/** Tells the resent events of one session from those that only look alike. */
export class Copies {
  /** Two calls are alike, and nothing shows whether they are one. */
  inDoubt = false;
  readonly #counts = new Map<string, number>();
  readonly #ids = new Set<string>();
  #reusesIds = false;
  #repeatsCall = false;
  #afterNewResponse = false;

  /** The key of an event's row, which is the same for every copy of it. */
  keyOf(kind: RuleKind, event: MappedEvent): string {
    const print = `${kind} ${event.print}`;
    const [hasId, isFine] = [event.holds("id"), hasFineTime(event)];
    const isPinned = event.holds("eventId") || event.holds("sequence");
    if (isPinned || (hasId && (isFine || event.holds("order")))) return print;

    const before = this.#counts.get(print) ?? 0;
    this.#counts.set(print, before + 1);
    if (hasId) this.#weighId(kind, `${kind} ${event.id("id")}`, before > 0);
    else this.inDoubt ||= isFine && kind === "toolCall" && before > 0;
    if (kind === "modelCall" || kind === "toolCall") {
      this.#afterNewResponse = kind === "modelCall" && before === 0;
    }
    return hasId || isFine ? print : `${print} ${before}`;
  }

  /** An id makes two calls one, unless ids are seen to be reused or the model asked anew. */
  #weighId(kind: RuleKind, id: string, isCopy: boolean): void {
    if (kind !== "toolCall" && kind !== "toolResult") return;
    const isRepeat = isCopy && kind === "toolCall";
    this.#reusesIds ||= !isCopy && this.#ids.has(id);
    this.#repeatsCall ||= isRepeat;
    this.#ids.add(id);
    this.inDoubt ||= (this.#repeatsCall && this.#reusesIds) || (isRepeat && this.#afterNewResponse);
  }
}
