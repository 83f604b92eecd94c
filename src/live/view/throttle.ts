const SHORTEST_REST_MS = 100;
/** Resting this many times as long as the work took leaves it a fifth of the time at most. */
const REST_PER_WORK = 4;

/** How long to rest after some work, so that repeating it stays cheap however slow it gets. */
export const restAfter = (workMs: number): number =>
  Math.max(SHORTEST_REST_MS, REST_PER_WORK * workMs);

/** Repeats some work on request, with a rest after each time. Requests during a rest become one. */
export class Throttle {
  readonly #work: () => void;
  #timer: NodeJS.Timeout | undefined;
  #restEnds = 0;

  constructor(work: () => void) {
    this.#work = work;
  }

  request(): void {
    this.#timer ??= setTimeout(() => this.#run(), Math.max(0, this.#restEnds - performance.now()));
  }

  /** Does at once what was requested. */
  flush(): void {
    if (this.#timer) this.#run();
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #run(): void {
    this.cancel();
    const start = performance.now();
    this.#work();
    const end = performance.now();
    this.#restEnds = end + restAfter(end - start);
  }
}
