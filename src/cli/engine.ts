import { setFlagsFromString } from "node:v8";

/** Sooner, a changed flag would cost short commands and workers Node's cache of compiled modules. */
const AFTER_MS = 150;

const FLAGS = [
  // On a machine with much memory, V8 lets the heap grow to four times what is in use.
  "--heap-growing-percent=60",
  // Having seen rows live long while reading, it would keep each run's tables long too.
  "--no-allocation-site-pretenuring",
  // Every thread compiles the same code anew, which at the usual depth takes a third of the time.
  "--max-inlined-bytecode-size-cumulative=200",
  // Inlined, `map` makes arrays of another kind, and the code compiled for the first is thrown away.
  "--no-turbo-inline-array-builtins",
];

/** A large function seldom earns back what it costs to optimise. Each V8 has its own word for that. */
const OPTIMISE_LATER: Record<number, string[]> = {
  11: ["--bytecode-size-allowance-per-tick=15"],
  13: ["--invocation-count-for-turbofan=50000"],
};

/** Sets V8 up for a large log, if the command turns out to take a while. */
export function tuneEngine(): void {
  setTimeout(() => {
    const later = OPTIMISE_LATER[Number.parseInt(process.versions.v8, 10)] ?? [];
    for (const flag of [...FLAGS, ...later]) setFlagsFromString(flag);
  }, AFTER_MS).unref();
}
