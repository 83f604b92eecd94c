import type { Auditor } from "../audit/auditor.ts";
import { fileLine, headerLine, resultLine } from "../audit/result-lines.ts";
import type { Format } from "../formats/format.ts";
import { Log } from "../ingest/log.ts";
import { openReader } from "../ingest/open-reader.ts";
import { readFiles } from "../ingest/read-files.ts";
import { groupKey } from "../runs/clusters.ts";
import { candidatesIn } from "../runs/resolve.ts";
import { CONTEXT_KEY, readContext, seenLines, traitsLine } from "./context.ts";
import { assembleParts, partsOf } from "./parts.ts";

// The steps of an audit on many machines. Each reads and writes lines of a key, a tab and a value,
// and all but the first need equal keys side by side. A key's first letter says what the line is:
//
//   p  a part of a session or of a group of notes    t  a token, such as an id, that a part's key has
//   c  something true of the whole log               m  a candidate that may relate two groups
//   a, f, r  the results: see `result-lines.ts`      x  the links have not settled yet
//
// A `p` line whose value is a key, and not a part, links the two keys.

/** Takes the values of one key, and gives lines. */
type Reducer = (key: string, values: string[]) => Iterable<string> | AsyncIterable<string>;

export interface StepOptions {
  /** Leave out what only the gate and the page need. */
  lean: boolean;
}

const isPart = (value: string) => value.startsWith("{");
const keyOf = (key: number) => `p${key.toString(36)}`;

/** Links each of some keys to the least of them, and that one back to each. */
function* star(keys: Iterable<string>): Generator<string> {
  const [least, ...others] = [...new Set(keys)].sort();
  for (const other of others) yield* [`${least}\t${other}`, `${other}\t${least}`];
}

/**
 * Reads one file into parts. The key is its path, and the value its bytes in base64 if it is not on
 * this machine.
 */
const read = ({ log: { options } }: Auditor): Reducer =>
  async function* (path, [bytes]) {
    const log = new Log(options);
    if (bytes) {
      const reader = openReader(log, path);
      await reader.write(Buffer.from(bytes, "base64"));
      await reader.end();
    } else await readFiles([path], log, { threads: 1 });
    log.pack();
    for (const facts of log.files.values()) {
      yield fileLine(facts);
      for (const [format, { seen }] of facts.formats) yield* seenLines(format, seen);
      for (const [key, part] of partsOf(facts)) yield `${keyOf(key)}\t${part}`;
    }
  };

/** A reducer that is first given the lines of the context, which sort before the parts. */
function withContext(
  reduce: (key: string, parts: string[], whole: ReturnType<typeof readContext>) => Iterable<string>,
): Reducer {
  let whole = readContext([]);
  return (key, values) => {
    if (key !== CONTEXT_KEY) return reduce(key, values, whole);
    whole = readContext(values);
    return [];
  };
}

/** From the parts of one key, gives all that could tie it to another key. */
function link({ log: { options } }: Auditor): Reducer {
  return withContext(function* (key, parts, { seen }) {
    const { stores, assembly } = assembleParts(parts, options, seen);
    for (const { keys } of assembly.clusters())
      for (const token of keys) yield `t${token.toString(36)}\t${key}`;
    for (const [format, store] of stores) {
      for (const { buckets, candidate } of candidatesIn(format, store)) {
        for (const bucket of buckets)
          yield `m${JSON.stringify([format.id, bucket])}\t${JSON.stringify(candidate)}`;
      }
    }
  });
}

/** Links the keys that share a token, or whose candidates match. */
const join = ({ log: { options } }: Auditor): Reducer =>
  function* (key, values) {
    if (values.length < 2) return;
    if (key.startsWith("t")) {
      yield* star(values);
      return;
    }
    const [id] = JSON.parse(key.slice(1));
    const { related } = options.formats.find((format) => format.id === id) as Format;
    for (const set of related?.sets(values.map((candidate) => JSON.parse(candidate))) ?? []) {
      yield* star(set.map((group) => keyOf(groupKey(id, group))));
    }
  };

/**
 * Shortens chains of links. Repeat it until no `x` comes: each key then links to the least key of
 * its cluster of runs.
 */
const spread = (): Reducer =>
  function* (key, linked) {
    const others = new Set(linked);
    if (others.size > 1 && [...others].some((other) => other < key)) yield "x\t";
    yield* star([key, ...others]);
  };

/** Gives each part again under the key of its cluster of runs. */
const gather = (): Reducer => (key, values) => {
  const [least] = [key, ...values.filter((value) => !isPart(value))].sort();
  return values.filter(isPart).map((part) => `${least}\t${part}`);
};

/** Gives what the runs of each cluster add to the context. Only a whole cluster tells that truly. */
function survey({ log: { options } }: Auditor): Reducer {
  const told = new Set<string>();
  let pieces = 0;
  return withContext(function* (_, parts, { seen }) {
    const { assembly } = assembleParts(parts, options, seen);
    for (const id of assembly.ids) {
      const traits = assembly.traitsOf(id);
      // A log's only run is no piece of another, so two pieces must give two lines.
      const line = traitsLine(traits, traits.piece && pieces++ < 2 ? id : "");
      if (told.size < told.add(line).size) yield line;
    }
  });
}

/** Judges the runs of one cluster, from its parts. */
function judge(auditor: Auditor, { lean }: StepOptions): Reducer {
  let header: string | undefined;
  return withContext(function* (_, parts, { seen, context }) {
    if (header === undefined) {
      header = headerLine(auditor, lean);
      yield header;
    }
    const { assembly } = assembleParts(parts, auditor.log.options, seen);
    for (const id of assembly.ids) {
      yield resultLine(auditor.judge(assembly.recordingsOf(id, context), !lean).result);
    }
  });
}

export const STEPS = { read, link, join, spread, gather, survey, judge } satisfies Record<
  string,
  (auditor: Auditor, options: StepOptions) => Reducer
>;

/** Runs a step over lines in which equal keys stand together. */
export async function* runStep(reduce: Reducer, lines: AsyncIterable<string> | Iterable<string>) {
  let key: string | undefined;
  let values: string[] = [];
  for await (const line of lines) {
    if (line === "") continue;
    const tab = line.includes("\t") ? line.indexOf("\t") : line.length;
    if (line.slice(0, tab) !== key) {
      if (key !== undefined) yield* reduce(key, values);
      [key, values] = [line.slice(0, tab), []];
    }
    values.push(line.slice(tab + 1));
  }
  if (key !== undefined) yield* reduce(key, values);
}
