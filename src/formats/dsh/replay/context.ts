import type { Hole } from "../../../model/cell.ts";
import type { ModelCallFacts } from "../../../model/facts.ts";
import type { Event, Message, Reading, Span } from "../events.ts";
import { Meter } from "./meter.ts";
import type { Rows } from "./rows.ts";

const LOST: Hole = { cause: "lost" };
const NOT_SENT: Hole = {
  cause: "blind-spot",
  detail: "the export leaves out the context that a fork inherited",
  fix: "Audit the session log, which holds it.",
};

/** What the model could see: the messages, what pushed them out, and the meter's readings. */
export class Context {
  readonly meter = new Meter();
  readonly #rows: Rows;
  readonly #readings: ReadonlyMap<number, Reading>;
  #unseen: Hole | undefined;
  #hasSystemMessage = false;
  #compacting = false;
  #shadow: { seq: number; span?: Span } | undefined;

  /** `readings` are real ones, by the `seq` of the event that they follow. */
  constructor(rows: Rows, readings: ReadonlyMap<number, Reading>) {
    this.#rows = rows;
    this.#readings = readings;
  }

  get inputKept(): ModelCallFacts["inputKept"] {
    const { header, complete } = this.meter;
    const kept = header && complete && (header.kept || this.#hasSystemMessage);
    return this.#unseen ?? (kept || undefined);
  }

  lacksInherited(exported: boolean): void {
    const rows = this.#rows;
    this.#unseen = exported ? NOT_SENT : LOST;
    if (exported) {
      rows.put("messages", { role: "context", size: NOT_SENT }, "inherited");
    } else {
      rows.lose({ ...LOST, detail: "inherited events are missing", tables: ["messages"] });
    }
  }

  startStep(): void {
    this.meter.startStep();
    this.#compacting = false;
  }

  /** One compaction may prune several results, and then summarise if that was not enough. */
  compact(): void {
    if (!this.#compacting) this.#rows.put("compactions", {});
    this.#compacting = true;
  }

  /** A prune or a summary says what the very next event replaces, which an export's copy does not. */
  shadow({ seq, shadows }: Event<"prune" | "summary">): void {
    this.#shadow = { seq, span: shadows };
  }

  isReplacement({ seq, replaces }: Event): boolean {
    return replaces !== undefined || this.#shadow?.seq === seq - 1;
  }

  place(event: Event, message: Message, callId?: string): void {
    const rows = this.#rows;
    const replacing = this.isReplacement(event);
    if (!replacing) this.#compacting = false;
    const span = event.replaces ?? (replacing ? this.#shadow?.span : undefined);
    const evicted = this.meter.place(event.seq, message, span);
    const { role, size, text } = message;
    if (role === "system" && size) this.#hasSystemMessage = true;
    const tokens = typeof size === "number" ? message.tokens : undefined;
    rows.put("messages", { role, size, tokens, text, callId });
    for (const seq of evicted ?? []) rows.add("messages", String(seq), { evicted: true });
    if (!replacing || (span && evicted) || this.#unseen) return;
    this.#unseen = LOST;
    const detail = "a message replaces others that are not in the log";
    const cause = span && !event.unnumbered ? "lost" : "absent";
    rows.lose({ cause, detail, tables: ["messages", "compactions"] });
  }

  takeReading({ seq }: Event): void {
    const rows = this.#rows;
    const real = this.#readings.get(seq);
    rows.put(
      "readings",
      real ? { ...real } : this.meter.read(rows.afterLoss ? LOST : this.#unseen),
    );
  }
}
