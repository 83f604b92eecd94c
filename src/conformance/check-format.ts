import { isDeepStrictEqual } from "node:util";
import type { Figures, QuestionResult } from "../audit/audit-schema.ts";
import { type AuditOptions, Auditor } from "../audit/auditor.ts";
import type { Format } from "../formats/format.ts";
import { Feed } from "../ingest/feed.ts";
import { isObject } from "../input/json.ts";
import { addTo } from "../model/collections.ts";
import { UserError } from "../model/user-error.ts";
import { Assembly } from "../runs/assemble.ts";
import { changesTo, type SampleFiles } from "./changes.ts";
import { watchingFields } from "./undeclared.ts";
import { unrelatedCopy } from "./unrelated.ts";

/** A small log, with what really happened in it. */
export interface Sample extends Pick<AuditOptions, "tools"> {
  /** Its files or folders. */
  log: string | readonly string[];
  /** The true figures of some questions, by id. The whole sample must answer each. */
  truth: Record<string, Figures>;
  /**
   * Changes that leave a valid log of another run, so that no reader could tell, such as
   * `drop field is_error`. Each is the name of a change, or its first words.
   */
  undetectable?: readonly string[];
}

const equals = (found: unknown, truth: unknown): boolean => {
  if (typeof found === "number" && typeof truth === "number") return Math.abs(found - truth) < 1e-9;
  if (!isObject(truth) || !isObject(found)) return isDeepStrictEqual(found, truth);
  const keys = Object.keys({ ...found, ...truth });
  return keys.every((key) => equals(found[key] ?? 0, truth[key] ?? 0));
};

const exceeds = (bound: unknown, truth: unknown): boolean =>
  isObject(bound) && isObject(truth)
    ? Object.keys(bound).some((key) => exceeds(bound[key], truth[key] ?? 0))
    : typeof bound === "number" && typeof truth === "number" && bound > truth + 1e-9;

/** What is wrong with a result. An unknown is wrong only where an answer is due. */
function faultIn(result: QuestionResult | undefined, truth: Figures, isDue: boolean) {
  const figures = result?.answer ?? result?.facts;
  if (!figures && isDue) return `is unknown: ${result?.missing[0]?.message ?? "it was not asked"}`;
  for (const [name, value] of Object.entries(truth)) {
    const [found, bound] = [figures?.[name], result?.atLeast?.[name]];
    const told = `the truth is ${JSON.stringify(value)}`;
    if (exceeds(bound, value)) return `gives ${name} at least ${JSON.stringify(bound)}; ${told}`;
    // An optional figure is null where it is not known.
    if (!figures || (found === null && !isDue) || equals(found, value)) continue;
    return `gives ${name} ${JSON.stringify(found)}; ${told}`;
  }
  return undefined;
}

/**
 * Holds a format to the promise that no answer is wrong, and returns its faults, a line each. The
 * sample must give its truth. It is then redacted, cut up, resent, reordered and given values that
 * the reader cannot know, and must give the truth or an unknown each time.
 */
export async function checkFormat(format: Format, sample: Sample): Promise<string[]> {
  const options = { only: Object.keys(sample.truth), tools: sample.tools, threads: 1 };
  const faults: string[] = [];
  const hold = (change: string, auditor: Auditor, isDue: boolean) => {
    let questions: QuestionResult[] = [];
    try {
      ({ questions } = auditor.audit());
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    for (const [id, truth] of Object.entries(sample.truth)) {
      const fault = faultIn(
        questions.find((question) => question.id === id),
        truth,
        isDue,
      );
      if (fault) faults.push(`${change}: ${id} ${fault}`);
    }
  };
  const read = async (observe?: Parameters<typeof Auditor.create>[1]) =>
    (await Auditor.create(options, { formats: [format], ...observe })).read(sample.log);
  hold("the sample", await read(), true);

  const files: SampleFiles = new Map();
  await read({
    observe: (record, _, at) => addTo(files, at.file, JSON.parse(JSON.stringify(record))),
  });
  const feed = async (reader: Format, records: SampleFiles) => {
    const unwrapped = { ...reader, envelope: undefined };
    const auditor = await Auditor.create(options, { formats: [unwrapped] });
    for (const [file, own] of records) {
      const sink = new Feed(auditor.log, file, unwrapped);
      for (const [index, record] of own.entries()) sink.record(record, index + 1);
    }
    return auditor;
  };

  const undeclared = new Set<string>();
  await feed(watchingFields(format, undeclared), structuredClone(files));
  for (const path of undeclared) faults.push(`the reader takes ${path}, which \`fields\` lacks`);

  // Else one changed file would cost the cache every result, and one process on Spark would get all.
  const clustersIn = async (records: SampleFiles) => {
    const { log } = await feed(format, structuredClone(records));
    return new Assembly(log.stores(), log.damage).clusters().filter(({ ids }) => ids[0]).length;
  };
  const both = new Map([...files, ...unrelatedCopy(format, files)]);
  if ((await clustersIn(both)) < 2 * (await clustersIn(files))) {
    faults.push("runs with other ids and times share a group of notes, a numbering or an origin");
  }

  for (const { name, harmless = false, apply } of changesTo(format, files)) {
    if (sample.undetectable?.some((start) => `${name} `.startsWith(`${start} `))) continue;
    const changed = structuredClone(files);
    apply(changed);
    await feed(format, changed).then(
      (auditor) => hold(name, auditor, harmless),
      (error: Error) => faults.push(`${name}: ${(error.cause as Error | undefined) ?? error}`),
    );
  }
  return faults;
}
