import type { Audit, Fix } from "../audit/audit-schema.ts";
import { type AuditOptions, Auditor, type LogSource } from "../audit/auditor.ts";
import { loadCatalog } from "../catalog/catalog.ts";
import { neededEvidence } from "../catalog/verdict.ts";
import type { Format } from "../formats/format.ts";
import { isObject } from "../input/json.ts";
import { pathKeys } from "../input/scan/selection.ts";
import { remembered, unique } from "../model/collections.ts";
import { EVIDENCE_IDS, type EvidenceId } from "../model/evidence.ts";
import { fieldsOf } from "../model/scheme.ts";

export interface Volume {
  /** Of the records as compact JSON, so neither white space nor compression counts. */
  bytes: number;
  /** A lower bound: whatever may be needed is taken to be. */
  unneeded: number;
  /** The fields that hold most of what is not needed. */
  largest: { path: string; bytes: number }[];
}

type PathKeys = readonly string[];
type PathUse = "needed" | "unneeded" | "mixed";

const MOST_PATHS = 2000;
const MOST_NAMED = 5;
/** Any other key may be the log's content, such as the name of a file. */
const FIELD_NAME = /^[a-z_$@][\w$@-]{0,39}(\.[a-z_]{1,30}){0,6}$/i;

const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value) ?? "");

const overlap = (a: PathKeys, b: PathKeys) =>
  a.every((key, depth) => depth >= b.length || key === b[depth] || key === "*" || b[depth] === "*");

/** Tells whether a path of one format's records is needed. */
function usesIn({ schemes, fields, bulk = [] }: Format, needed: ReadonlySet<EvidenceId>) {
  const pathsOf = (ids: readonly EvidenceId[]) =>
    schemes.flatMap((scheme) => ids.flatMap((id) => fieldsOf(scheme, id))).map(pathKeys);
  const evidence = pathsOf(EVIDENCE_IDS);
  // Fields that are read and hold no evidence, such as a record's type, are always needed.
  const structure = [...fields, ...bulk]
    .map(pathKeys)
    .filter((keys) => !evidence.some((path) => overlap(keys, path)));
  const wanted = [...pathsOf([...needed]), ...structure];
  const known = new Map<string, PathUse>();
  const useOf = (keys: PathKeys): PathUse => {
    if (wanted.some((other) => other.length <= keys.length && overlap(other, keys)))
      return "needed";
    const leadsOn = [...wanted, ...evidence].some(
      (other) => other.length > keys.length && overlap(other, keys),
    );
    return leadsOn ? "mixed" : "unneeded";
  };
  return (path: string): PathUse => {
    const use = known.get(path) ?? useOf(path.split("."));
    if (known.size < MOST_PATHS) known.set(path, use);
    return use;
  };
}

/** Counts the bytes of a log's records, and those that some questions do not need. */
class ByteCounter {
  readonly #needed: ReadonlySet<EvidenceId>;
  readonly #uses = new Map<Format, (path: string) => PathUse>();
  readonly #unneeded = new Map<string, number>();
  #bytes = 0;

  constructor(needed: ReadonlySet<EvidenceId>) {
    this.#needed = needed;
  }

  add(record: unknown, format: Format): void {
    const useOf = remembered(this.#uses, format, () => usesIn(format, this.#needed));
    const measure = (value: unknown, above: string): void => {
      if (Array.isArray(value)) for (const item of value) measure(item, above);
      for (const [key, member] of isObject(value) ? Object.entries(value) : []) {
        const use = useOf(above + key);
        const named = above + (FIELD_NAME.test(key) ? key : "*");
        if (use === "mixed") measure(member, `${named}.`);
        if (use === "unneeded") this.#countUnneeded(named, sizeOf(key) + sizeOf(member) + 1);
      }
    };
    this.#bytes += sizeOf(record);
    measure(record, "");
  }

  get volume(): Volume {
    const paths = [...this.#unneeded].map(([path, bytes]) => ({ path, bytes }));
    return {
      bytes: this.#bytes,
      unneeded: paths.reduce((total, { bytes }) => total + bytes, 0),
      largest: paths.sort((a, b) => b.bytes - a.bytes).slice(0, MOST_NAMED),
    };
  }

  #countUnneeded(path: string, bytes: number): void {
    const key = this.#unneeded.has(path) || this.#unneeded.size < MOST_PATHS ? path : "*";
    this.#unneeded.set(key, bytes + (this.#unneeded.get(key) ?? 0));
  }
}

export interface PlannedFix extends Fix {
  /** Where the format keeps that evidence, if it has a place for it. */
  fields: string[];
}

/** What to change in a scheme that is in use, or proposed. */
export interface Improvement
  extends Pick<Audit, "schemaVersion" | "log" | "verdicts" | "warnings"> {
  /** The best first. */
  fixes: PlannedFix[];
  /** Unknown questions that no change to what is recorded would answer by itself. */
  unearned: string[];
  /** Where there is a log. */
  volume?: Volume;
}

export function improvementOf(audit: Audit, volume?: Volume): Improvement {
  const { schemaVersion, log, verdicts, warnings, evidence, questions, fixes } = audit;
  const fieldsFor = (ids: readonly EvidenceId[]) =>
    evidence.filter(({ id }) => ids.includes(id)).flatMap(({ fields }) => fields);
  const earned = new Set(fixes.flatMap(({ earns }) => earns));
  return {
    schemaVersion,
    log,
    verdicts,
    warnings,
    fixes: fixes.map((fix) => ({ ...fix, fields: unique(fieldsFor(fix.evidence)) })),
    unearned: questions
      .filter(({ id, verdict }) => verdict === "unknown" && !earned.has(id))
      .map(({ id }) => id),
    volume,
  };
}

/** What a log lacks for some questions, and how much of it they have no use for. */
export async function planFromLog(
  source: LogSource,
  options: AuditOptions = {},
): Promise<Improvement> {
  const questions = await loadCatalog(options);
  const counter = new ByteCounter(new Set(questions.flatMap(({ needs }) => neededEvidence(needs))));
  const observe = counter.add.bind(counter);
  const auditor = await Auditor.create(options, { observe });
  return improvementOf((await auditor.read(source)).audit(), counter.volume);
}
