import type { Auditor } from "../../audit/auditor.ts";
import { plural } from "../../catalog/says.ts";
import { LiveView, type Screen } from "../view/live-view.ts";
import { Throttle } from "../view/throttle.ts";

/** Senders wait while the log is audited, and an SDK drops spans when its short queue fills. */
const LONGEST_STALL_MS = 250;
/** With nobody sending, an audit may take longer, but well within an exporter's 10 s timeout. */
const LONGEST_IDLE_STALL_MS = 4000;
/** An audit of so few records is quick, whatever the first and slowest ones suggest. */
const FEW_RECORDS = 5000;
const COUNT_EVERY_MS = 5000;

/** Shows a receiver's verdicts as they change, unless working them out would hold senders up. */
export class VerdictDisplay {
  readonly #auditor: Auditor;
  readonly #screen: Screen;
  readonly #view: LiveView;
  readonly #throttle = new Throttle(() => this.#refresh());
  #msPerRecord = 0;
  #arrivedAt = 0;
  #printedAt = 0;
  #printedRecords = 0;

  constructor(auditor: Auditor, screen: Screen) {
    this.#auditor = auditor;
    this.#screen = screen;
    this.#view = new LiveView(screen, auditor, { events: false });
  }

  arrived(): void {
    this.#arrivedAt = performance.now();
    this.#throttle.request();
  }

  close(): void {
    this.#throttle.cancel();
  }

  #refresh(): void {
    const { records } = this.#auditor.log;
    const now = performance.now();
    const quietMs = Math.min(now - this.#arrivedAt, LONGEST_IDLE_STALL_MS);
    const costMs = this.#msPerRecord * Math.max(records, FEW_RECORDS);
    const affordable = costMs <= Math.max(LONGEST_STALL_MS, quietMs);
    if (affordable || records <= FEW_RECORDS) {
      this.#view.draw(this.#auditor);
      this.#msPerRecord = (performance.now() - now) / Math.max(records, FEW_RECORDS / 10);
      this.#printedAt = now;
      this.#printedRecords = records;
      return;
    }
    const counted = records === this.#printedRecords;
    if (!counted && now - this.#printedAt >= COUNT_EVERY_MS) this.#printCount(records, now);
    if (!counted || quietMs < LONGEST_IDLE_STALL_MS) this.#throttle.request();
  }

  #printCount(records: number, now: number): void {
    this.#screen.write(`${plural(records, "record")} so far; their verdicts wait for the end\n`);
    this.#printedAt = now;
    this.#printedRecords = records;
  }
}
