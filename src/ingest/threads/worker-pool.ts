import { Worker } from "node:worker_threads";
import { UserError } from "../../model/user-error.ts";
import type { Log } from "../log.ts";
import type { WorkerData, WorkerMessage } from "./messages.ts";

/** The build puts it beside the bundle. The source has none, and reads on one thread. */
export const WORKER = new URL("./worker.js", import.meta.url);

/** The workers that read beside the main thread. Their facts enter the log as they come. */
export class WorkerPool {
  readonly #log: Log;
  readonly #workers: Worker[];
  readonly #endings: Extract<WorkerMessage, { kind: "done" }>[] = [];
  #failure: unknown;
  #onNews = () => {};

  constructor(log: Log, size: number, setup: WorkerData) {
    this.#log = log;
    this.#workers = Array.from({ length: size }, () =>
      new Worker(WORKER, { workerData: setup, execArgv: [] })
        .on("message", (message: WorkerMessage) => this.#hear(() => this.#take(message)))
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
    while (!this.#failure && this.#endings.length < this.#workers.length) {
      await new Promise<void>((resolve) => {
        this.#onNews = resolve;
      });
    }
    this.check();
    for (const { files } of this.#endings) {
      for (const part of files) this.#log.extend(part);
    }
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

  #take(message: WorkerMessage): void {
    if (message.kind === "refused") throw new UserError(message.message);
    if (message.kind === "done") this.#endings.push(message);
    else this.#log.keepBatch(message.file, message.format, message.batch);
  }
}
