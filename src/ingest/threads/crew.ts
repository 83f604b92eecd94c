import { Worker } from "node:worker_threads";
import { UserError } from "../../model/user-error.ts";
import { addParcel } from "../../runs/packing/parcel.ts";
import type { Log } from "../log.ts";
import { type Account, addAccount, type Briefing, type Message } from "./messages.ts";

/** The build puts it beside this module's chunk. The source has none, and reads on one thread. */
export const WORKER = new URL("./worker.js", import.meta.url);

/** The workers that read beside the main thread. Their parcels enter the log as they come. */
export class Crew {
  readonly #log: Log;
  readonly #workers: Worker[];
  readonly #accounts: Account[] = [];
  #failure: unknown;
  #onNews = () => {};

  constructor(log: Log, size: number, briefing: Briefing) {
    this.#log = log;
    this.#workers = Array.from({ length: size }, () =>
      new Worker(WORKER, { workerData: briefing, execArgv: [] })
        .on("message", (message: Message) => this.#hear(() => this.#take(message)))
        .on("error", (error) =>
          this.#hear(() => {
            throw error;
          }),
        ),
    );
  }

  /** Throws what stopped a worker, if anything has. */
  check(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Waits for every worker. The main thread must have done its own share. */
  async finish(): Promise<void> {
    while (!this.#failure && this.#accounts.length < this.#workers.length) {
      await new Promise<void>((resolve) => {
        this.#onNews = resolve;
      });
    }
    this.check();
    for (const account of this.#accounts) addAccount(this.#log, account);
  }

  dismiss(): void {
    for (const worker of this.#workers) void worker.removeAllListeners("message").terminate();
  }

  #hear(news: () => void): void {
    try {
      news();
    } catch (error) {
      this.#failure ??= error;
    }
    this.#onNews();
  }

  #take(message: Message): void {
    if (message.kind === "refused") throw new UserError(message.message);
    if (message.kind === "done") this.#accounts.push(message.account);
    else {
      const format = this.#log.options.formats.find(({ id }) => id === message.format);
      if (!format) throw new Error(`a worker read the unknown format ${message.format}`);
      addParcel(this.#log.storeOf(format), message.parcel);
    }
  }
}
