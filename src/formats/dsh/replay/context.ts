import type { SessionBuilder } from "../../../builder/session-builder.ts";
import type { MissingReason } from "../../../model/cell.ts";
import type { MeterReadingFacts, ModelCallFacts, Usage } from "../../../model/facts.ts";
import type { DshEvent, MeteredMessage, SeqRange } from "../events.ts";

/** From this format on, the anchor includes the messages that a step admits after it starts. */
const LATE_ANCHOR_VERSION = 3;

const LOST: MissingReason = { cause: "lost" };
const UNSIZED: MissingReason = {
  cause: "absent",
  detail: "the meter needs every message's content",
};
const NOT_SENT: MissingReason = {
  cause: "blind-spot",
  detail: "the export leaves out the context that a fork inherited",
  fix: "Audit the session log, which holds it.",
};

/**
 * What the model could see, and dsh's token meter, replayed. The meter prices the visible messages
 * (the surface), and adds their change since the last response (the anchor) to its real usage.
 */
export class ModelContext {
  readonly #session: SessionBuilder;
  readonly #visible: { seq: number; message: MeteredMessage }[] = [];
  #surface = 0;
  #unsized = 0;
  #surfaceAtStep: number | undefined;
  #anchor: { header?: number; surface: number; baseline: number } | undefined;
  #header: DshEvent<"header"> | undefined;
  #window: number | undefined;
  /** Why some messages are not known. */
  #unseen: MissingReason | undefined;
  #hasSystemMessage = false;
  #compacting = false;
  /** A prune or a summary says what the very next event replaces, which an export's copy does not. */
  #shadow: { seq: number; range?: SeqRange } | undefined;

  constructor(session: SessionBuilder) {
    this.#session = session;
  }

  /** What is known of a request that is sent now. */
  get request(): ModelCallFacts {
    const header = this.#header;
    const kept = header && this.#unsized === 0 && (header.kept || this.#hasSystemMessage);
    return { contextWindow: this.#window, inputKept: this.#unseen ?? (kept || undefined) };
  }

  lacksInherited(exported: boolean): void {
    const session = this.#session;
    this.#unseen = exported ? NOT_SENT : LOST;
    if (exported) session.message("context", { key: "inherited", size: NOT_SENT });
    else session.lose({ ...LOST, detail: "inherited events are missing", tables: ["messages"] });
  }

  /** One compaction may prune several results, and then summarise if that was not enough. */
  compact(): void {
    if (!this.#compacting) this.#session.compaction({});
    this.#compacting = true;
  }

  isReplacement({ seq, replaces }: DshEvent): boolean {
    return replaces !== undefined || this.#shadow?.seq === seq - 1;
  }

  /** `usage` is that of a response. A prompt that was `inherited` is only context. */
  take(event: DshEvent, inherited: boolean, usage?: Usage): void {
    if (event.kind === "header") this.#header = event;
    else if (event.kind === "window") this.#window = event.tokens;
    else if (event.kind === "step-start") {
      this.#surfaceAtStep = this.#surface;
      this.#compacting = false;
    } else if (event.kind === "prune" || event.kind === "summary") {
      this.#shadow = { seq: event.seq, range: event.shadows };
    } else if ("message" in event && event.message) {
      if (event.kind === "response") this.#anchorAt(event, usage);
      // What replaces other messages is a summary, whatever its source says.
      const isContext = event.message.role === "user" && (inherited || event.replaces);
      this.#place(event, isContext ? { ...event.message, role: "context" } : event.message);
    }
  }

  read(afterLoss: boolean): MeterReadingFacts {
    const whyMissing = afterLoss
      ? LOST
      : (this.#unseen ?? (this.#unsized > 0 ? UNSIZED : undefined));
    if (whyMissing) return { surface: whyMissing, total: whyMissing, delta: whyMissing };
    const surface = this.#surface;
    const anchor = this.#anchor;
    if (!anchor || anchor.header !== this.#header?.fingerprint) {
      return { surface, total: (this.#header?.tokens ?? 0) + surface, delta: 0 };
    }
    const delta = surface - anchor.surface;
    return { surface, total: Math.max(0, anchor.baseline + delta), delta };
  }

  #anchorAt({ version, message }: DshEvent<"response">, { input, output }: Usage = {}): void {
    const late = version >= LATE_ANCHOR_VERSION;
    const surface = ((late ? undefined : this.#surfaceAtStep) ?? this.#surface) + message.tokens;
    const used = typeof input === "number" && typeof output === "number" ? input + output : 0;
    const baseline = Math.max(used, (this.#header?.tokens ?? 0) + surface);
    this.#anchor = { header: this.#header?.fingerprint, surface, baseline };
    this.#surfaceAtStep = undefined;
  }

  #place(event: DshEvent, message: MeteredMessage): void {
    const session = this.#session;
    const { role, size, text } = message;
    const tokens = typeof size === "number" ? message.tokens : undefined;
    const callId = event.kind === "result" ? event.callId : undefined;
    const finishedChild = event.kind === "message" ? event.finishedChild : undefined;
    session.message(role, { size, tokens, text, callId, finishedChild });
    if (role === "system" && size) this.#hasSystemMessage = true;
    this.#count(message, 1);

    const visible = this.#visible;
    const entry = { seq: event.seq, message };
    const replacing = this.isReplacement(event);
    const range = event.replaces ?? (replacing ? this.#shadow?.range : undefined);
    const [start = -1, end = -1] =
      range?.map((edge) => visible.findIndex(({ seq }) => seq === edge)) ?? [];
    if (start >= 0 && start <= end) {
      for (const gone of visible.splice(start, end - start + 1, entry)) {
        this.#count(gone.message, -1);
        session.amend("messages", String(gone.seq), { evicted: true });
      }
      return;
    }
    visible.push(entry);
    if (!replacing) this.#compacting = false;
    else if (!this.#unseen) {
      this.#unseen = LOST;
      const detail = "a message replaces others that are not in the log";
      const cause = range && !event.unnumbered ? "lost" : "absent";
      session.lose({ cause, detail, tables: ["messages", "compactions"] });
    }
  }

  #count({ tokens, size }: MeteredMessage, sign: 1 | -1): void {
    this.#surface += sign * tokens;
    if (typeof size !== "number") this.#unsized += sign;
  }
}
