import type { JudgedRun } from "../../audit/judge-runs.ts";
import { formatNumber } from "../../catalog/says.ts";
import { isUnknown, lacksFor } from "../../evidence/unknown.ts";
import { remembered } from "../../model/collections.ts";
import { paintFor, type Terminal } from "../../report/terminal.ts";
import { amount, describeEvent } from "../../report/timeline/describe.ts";
import { eventLine } from "../../report/timeline/render.ts";
import {
  type SessionTimeline,
  type TimelineEvent,
  timelinesOf,
} from "../../report/timeline/timeline.ts";

const isPending = (value: unknown) => lacksFor(value, "pending");

/**
 * An event as it can be printed now. A printed line cannot be taken back, so what may still change
 * waits.
 */
function printableEvent(event: TimelineEvent): TimelineEvent | undefined {
  switch (event.kind) {
    case "call":
      return { kind: event.row.finished === false ? "callStart" : "call", row: event.row };
    case "modelCall": {
      const { responded, input, output, failed, retried } = event.row;
      const undecided = [responded, input, output, failed === true && retried].some(isPending);
      return undecided ? undefined : event;
    }
    case "turnEnd": {
      const { ending, input } = event.row;
      // A span is exported when it ends, so a turn under way looks like one that lost its end.
      return ending === "open" || (isUnknown(ending) && isUnknown(input)) ? undefined : event;
    }
    default:
      return event;
  }
}

/**
 * Events with one identity are printed once. If late records bring tokens, the identity changes and
 * the event is printed again.
 */
function identityOf(event: TimelineEvent): string {
  if (event.kind === "loss") return `loss  ${event.row.sign}`;
  const { kind, row } = event;
  const tokens = kind === "turnEnd" || kind === "modelCall" ? [row.input, row.output] : [];
  const amounts = tokens.map((part) => amount(part));
  return [kind, row.key, describeEvent(event).tone, ...amounts].join(" ");
}

/** Prints the events of growing runs as `timeline` does, each once. */
export class EventPrinter {
  readonly #terminal: Terminal;
  readonly #jump: number;
  /** By session, the identities of its events. */
  readonly #printed = new Map<string, Set<string>>();
  /** The session that the last line was about. */
  #subject: string | undefined;

  /** A step whose context grows by more than `jump` tokens gets a warning. */
  constructor(terminal: Terminal, jump: number) {
    this.#terminal = terminal;
    this.#jump = jump;
  }

  linesFor({ tables }: JudgedRun): string[] {
    return timelinesOf(tables).flatMap((timeline) => [...this.#lines(timeline, "")]);
  }

  *#lines(timeline: SessionTimeline, margin: string): Generator<string> {
    const { session } = timeline.row;
    const inner = `${margin}${paintFor(this.#terminal).dim("│")} `;
    for (const item of timeline.items) {
      if (item.kind === "session") {
        yield* this.#lines(item, `${inner}    `);
        continue;
      }
      for (const line of this.#newLines(item, timeline.row)) {
        if (this.#subject !== session) yield margin + this.#heading(timeline);
        this.#subject = session;
        yield inner + (item.kind === "turnStart" || item.kind === "turnEnd" ? "" : "  ") + line;
      }
    }
  }

  *#newLines(item: TimelineEvent, { session, file }: SessionTimeline["row"]): Generator<string> {
    const event = printableEvent(item);
    if (!event) return;
    if (this.#isNew(session, identityOf(event))) {
      yield* eventLine(event, this.#terminal, file).split("\n");
    }
    if (event.kind !== "modelCall") return;
    // A jump may show only after its step was printed, when the step before it arrives.
    const { key, step, growth } = event.row;
    if (typeof growth === "number" && growth > this.#jump && this.#isNew(session, `jump ${key}`)) {
      const warning = `! the context jumped by ${formatNumber(growth)} tokens at step ${step}`;
      yield paintFor(this.#terminal).yellow(warning);
    }
  }

  #isNew(session: string, identity: string): boolean {
    const printed = remembered(this.#printed, session, () => new Set<string>());
    if (printed.has(identity)) return false;
    printed.add(identity);
    return true;
  }

  /** Without the session's tokens, which are still rising, or a file that only repeats its id. */
  #heading(timeline: SessionTimeline): string {
    const row = { ...timeline.row, input: null, output: null };
    return eventLine({ ...timeline, row }, this.#terminal, row.session);
  }
}
