import type { Hole } from "../../../model/cell.ts";
import type { ReadingFacts } from "../../../model/facts.ts";
import type { Event, Message, Span } from "../events.ts";

/** From this format on, the anchor includes the messages that a step admits after it starts. */
const LATE_ANCHOR_VERSION = 3;

const UNSIZED: Hole = { cause: "absent", detail: "the meter needs every message's content" };

interface Node {
  seq: number;
  tokens: number;
  sized: boolean;
}

/**
 * dsh's token meter, replayed. It prices the messages that the model can see (the surface), and
 * adds their change since the last response (the anchor) to that response's real usage.
 */
export class Meter {
  readonly #nodes: Node[] = [];
  #surface = 0;
  #unsized = 0;
  #surfaceAtStep: number | undefined;
  #anchor: { header?: number; surface: number; baseline: number } | undefined;
  header: Event<"header"> | undefined;

  get complete(): boolean {
    return this.#unsized === 0;
  }

  startStep(): void {
    this.#surfaceAtStep = this.#surface;
  }

  /** Call it before placing the response's own message. */
  anchorAt({ version, message, usage }: Event<"response">): void {
    const late = version >= LATE_ANCHOR_VERSION;
    const surface = ((late ? undefined : this.#surfaceAtStep) ?? this.#surface) + message.tokens;
    const { input, output } = usage ?? {};
    const used = typeof input === "number" && typeof output === "number" ? input + output : 0;
    const baseline = Math.max(used, (this.header?.tokens ?? 0) + surface);
    this.#anchor = { header: this.header?.fingerprint, surface, baseline };
    this.#surfaceAtStep = undefined;
  }

  /** Returns the `seq` of each message that this one pushes out, or nothing if they are not there. */
  place(seq: number, { size, tokens }: Message, replaces?: Span): number[] | undefined {
    const nodes = this.#nodes;
    const node = { seq, tokens, sized: typeof size === "number" };
    this.#count(node, 1);
    const [start, end] = replaces?.map((edge) => nodes.findIndex((one) => one.seq === edge)) ?? [];
    if (start === undefined || end === undefined || start < 0 || start > end) {
      nodes.push(node);
      return replaces ? undefined : [];
    }
    const removed = nodes.splice(start, end - start + 1, node);
    for (const gone of removed) this.#count(gone, -1);
    return removed.map((gone) => gone.seq);
  }

  read(doubt: Hole | undefined): ReadingFacts {
    const hole = doubt ?? (this.complete ? undefined : UNSIZED);
    if (hole) return { surface: hole, total: hole, delta: hole };
    const surface = this.#surface;
    const anchor = this.#anchor;
    if (!anchor || anchor.header !== this.header?.fingerprint) {
      return { surface, total: (this.header?.tokens ?? 0) + surface, delta: 0 };
    }
    const delta = surface - anchor.surface;
    return { surface, total: Math.max(0, anchor.baseline + delta), delta };
  }

  #count({ tokens, sized }: Node, sign: 1 | -1): void {
    this.#surface += sign * tokens;
    if (!sized) this.#unsized += sign;
  }
}
