import { auditInMemory, filesOf } from "./audit-in-memory.ts";
import { violations } from "./check/properties.ts";
import { lossesOf } from "./check/worlds.ts";
import { FIELD_DAMAGE } from "./damage/fields.ts";
import { PRODUCER_DAMAGE, retellLateStarts } from "./damage/producer.ts";
import { RECORD_DAMAGE } from "./damage/records.ts";
import { randomFrom } from "./random.ts";
import { invent } from "./story/invent.ts";
import { WRITERS } from "./writers/index.ts";

const DAMAGE_KINDS = Object.keys({ ...PRODUCER_DAMAGE, ...FIELD_DAMAGE, ...RECORD_DAMAGE });

const LOSING = ["lose", "garble", "cutHead", "split", "reorder", "drop", "blank"];
const LARGEST_STORY = 9;
/** Trials in a row that damage one story, so that its whole log is audited once for all of them. */
const TRIALS_PER_STORY = 10;

/** A trial is `{ format, size, story, seed, kinds }`, and its name holds all of that. */
export const nameOf = ({ format, size, story, seed, kinds }) =>
  [format, size, story, seed, ...kinds].join(":");

export function trialNamed(name) {
  const [format, size, story, seed, ...kinds] = name.split(":");
  return { format, size: Number(size), story: Number(story), seed: Number(seed), kinds };
}

/** `count` trials with damage, and before each story's first, one with none. */
export function* trialsFrom(seed, count, writers = WRITERS) {
  const random = randomFrom(seed);
  for (let done = 0; done < count; done += TRIALS_PER_STORY) {
    const format = writers[(done / TRIALS_PER_STORY) % writers.length].id;
    const size = 1 + random.below(LARGEST_STORY);
    const whole = { format, size, story: random.below(1e9), seed: 0, kinds: [] };
    yield whole;
    for (let left = Math.min(TRIALS_PER_STORY, count - done); left > 0; left--) {
      const kinds = Array.from({ length: random.pick([1, 1, 2, 3]) }, () =>
        random.pick(DAMAGE_KINDS),
      );
      // With ids used again, a result could not show that its own call was lost.
      const sound = kinds.includes("reuseIds")
        ? kinds.filter((kind) => !LOSING.includes(kind))
        : kinds;
      yield { ...whole, seed: random.below(1e9), kinds: sound };
    }
  }
}

/** A story's log, as the lines that damage can then change. */
export function logOf(story, writer) {
  const entries = writer.write(story);
  const lines = entries.map((entry) => ({ entry, file: entry.file, record: entry.record }));
  return { story, writer, entries, lines };
}

export function damagedLog({ format, size, story: storySeed, seed, kinds }) {
  const writer = WRITERS.find(({ id }) => id === format);
  const story = invent(randomFrom(storySeed), writer.can, size);
  const inflict = (table, victim) =>
    kinds.flatMap((kind, index) => {
      const again = kinds.slice(0, index).filter((earlier) => earlier === kind).length;
      const random = randomFrom(seed + DAMAGE_KINDS.indexOf(kind) + again * DAMAGE_KINDS.length);
      return table[kind] ? `${kind}: ${table[kind](victim, random)}` : [];
    });
  const faults = inflict(PRODUCER_DAMAGE, story);
  const log = { ...logOf(story, writer), kinds };
  const damage = [...faults, ...inflict(FIELD_DAMAGE, log), ...inflict(RECORD_DAMAGE, log)];
  Object.assign(log, { damage, losses: lossesOf(log) });
  retellLateStarts(log);
  return log;
}

let lastWhole = {};

async function wholeResults(trial) {
  const whole = { ...trial, seed: 0, kinds: [] };
  if (lastWhole.name !== nameOf(whole)) {
    const log = damagedLog(whole);
    lastWhole = { name: nameOf(whole), results: await auditInMemory(filesOf(log), log.writer) };
  }
  return lastWhole.results;
}

/** The properties that a trial breaks. */
export async function runTrial(trial) {
  const log = damagedLog(trial);
  const before = await wholeResults(trial);
  if (!before) return [{ property: "a whole log was refused", question: "", detail: "" }];
  try {
    const results = trial.kinds.length > 0 ? await auditInMemory(filesOf(log), log.writer) : before;
    return results ? violations(log, results, before) : [];
  } catch (error) {
    return [{ property: "crash", question: "", detail: error.stack }];
  }
}
