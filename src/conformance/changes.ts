import { basename } from "node:path";
import type { Format } from "../formats/format.ts";
import { isObject, type JsonObject } from "../input/json.ts";
import { pathKeys } from "../input/scan/selection.ts";
import type { EvidenceId } from "../model/evidence.ts";
import { fieldsOf } from "../model/scheme.ts";

/** A sample as its reader sees it: the records of each file. */
export type SampleFiles = Map<string, JsonObject[]>;

type RecordMembers = Record<string, unknown>;

/** One member of an object in a record. */
interface MemberRef {
  holder: RecordMembers;
  key: string;
}

function* membersBelow(value: unknown, keys: readonly string[]): Generator<MemberRef> {
  if (Array.isArray(value)) for (const item of value) yield* membersBelow(item, keys);
  if (!isObject(value)) return;
  // A key may hold dots itself, as attribute names do.
  for (let length = 1; length <= keys.length; length++) {
    const joined = keys.slice(0, length).join(".");
    for (const key of joined === "*" ? Object.keys(value) : [joined]) {
      if (!Object.hasOwn(value, key)) continue;
      if (length === keys.length) yield { holder: value as RecordMembers, key };
      else yield* membersBelow(value[key], keys.slice(length));
    }
  }
}

/** Every place in a sample that one of some paths leads to. */
export const membersAt = (files: SampleFiles, paths: readonly string[]): MemberRef[] =>
  [...files.values()]
    .flat()
    .flatMap((record) => paths.flatMap((path) => [...membersBelow(record, pathKeys(path))]));

/** The `type` of every object in a list, at any depth: the blocks of a message, mostly. */
function blockTypes(value: unknown, inList = false): MemberRef[] {
  if (Array.isArray(value)) return value.flatMap((item) => blockTypes(item, true));
  if (!isObject(value)) return [];
  const own = inList && typeof value.type === "string" ? [{ holder: value, key: "type" }] : [];
  return [...own, ...Object.values(value).flatMap((member) => blockTypes(member))];
}

/** A value with each text in it replaced, but for those that say what kind of block holds it. */
function withTexts(value: unknown, text: string): unknown {
  if (typeof value === "string") return text;
  if (Array.isArray(value)) return value.map((item) => withTexts(item, text));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key,
      /^(?:type|role)$|id$/i.test(key) ? member : withTexts(member, text),
    ]),
  );
}

/** Something that may happen to a log. None changes what the agent really did. */
interface LogChange {
  /** Such as `drop field message.isError` or `lose a.jsonl:4`. */
  name: string;
  /** It takes nothing away, so every answer must stay. */
  harmless?: true;
  /** It is given a copy of the sample. */
  apply(files: SampleFiles): void;
}

const CONTENT: readonly EvidenceId[] = ["prompt", "tool-arguments", "tool-result"];
const STATUSES: readonly EvidenceId[] = ["tool-status", "end-reason"];
const COUNTS: readonly EvidenceId[] = ["input-tokens", "output-tokens"];
const ID = /(?:\b|_|uu)id$|I[dD]$|Uuid$/;

const pathsOf = (format: Format, evidence?: readonly EvidenceId[]) => [
  ...new Set(
    format.schemes.flatMap((scheme) =>
      (evidence ?? (Object.keys(scheme.evidence) as EvidenceId[])).flatMap((id) =>
        fieldsOf(scheme, id),
      ),
    ),
  ),
];

/** Resends, loses and reorders each record, and splits and copies each file. */
function* changesOfPlace(sample: SampleFiles): Generator<LogChange> {
  for (const [file, records] of sample) {
    const edit = (how: (own: typeof records) => unknown) => (files: SampleFiles) =>
      void how(files.get(file) ?? []);
    yield {
      name: `copy ${basename(file)}`,
      harmless: true,
      apply: (files) => files.set(`copy/${file}`, structuredClone(records)),
    };
    for (const [index, record] of records.entries()) {
      const place = `${basename(file)}:${index + 1}`;
      const resend = edit((own) => own.splice(index, 0, structuredClone(record)));
      yield { name: `resend ${place}`, harmless: true, apply: resend };
      // A log without its last record is that of a run which has got no further.
      if (index + 1 === records.length) continue;
      yield { name: `lose ${place}`, apply: edit((own) => own.splice(index, 1)) };
      const swap = edit((own) => own.splice(index + 1, 0, ...own.splice(index, 1)));
      yield { name: `reorder ${place}`, apply: swap };
      yield {
        name: `split ${place}`,
        apply: (files) => files.set(`rest/${file}`, files.get(file)?.splice(index + 1) ?? []),
      };
    }
  }
}

/** Half of a count moves to a key of its own, as when a release counts a new kind of token apart. */
function splitCount({ holder, key }: MemberRef): void {
  const count = holder[key];
  if (typeof count !== "number") return;
  holder[key] = Math.ceil(count / 2);
  holder[key.replace(/[^.]*$/, "novel_tokens")] = Math.floor(count / 2);
}

/** Drops, redacts and renames what the format says that it reads. */
function* changesOfFields(format: Format, sample: SampleFiles): Generator<LogChange> {
  function* everywhere(
    verb: string,
    paths: readonly string[],
    change: (member: MemberRef) => unknown,
  ) {
    for (const path of paths.filter((own) => membersAt(sample, [own]).length > 0)) {
      const apply = (files: SampleFiles) => membersAt(files, [path]).forEach(change);
      yield { name: `${verb} ${path}`, apply };
    }
  }
  /** One change for each word that stands in some spots. */
  function* renaming(what: string, find: (files: SampleFiles) => MemberRef[]) {
    const words = new Set(find(sample).map(({ holder, key }) => holder[key]));
    for (const word of [...words].filter(
      (own) => typeof own === "string" && /^[\w./-]+$/.test(own),
    )) {
      const apply = (files: SampleFiles) => {
        for (const { holder, key } of find(files)) if (holder[key] === word) holder[key] = "novel";
      };
      yield { name: `unknown ${what} ${word}`, apply };
    }
  }

  yield* everywhere("drop field", pathsOf(format), ({ holder, key }) => delete holder[key]);
  yield* everywhere("redact", pathsOf(format, CONTENT), ({ holder, key }) => {
    holder[key] = withTexts(holder[key], "[REDACTED]");
  });
  const ids = [...pathsOf(format), ...format.fields].filter((path) => ID.test(path));
  yield* everywhere(
    "mask",
    [...new Set([...ids, ...pathsOf(format, ["tool-name"])])],
    ({ holder, key }) => {
      if (typeof holder[key] === "string") holder[key] = "[REDACTED]";
    },
  );
  yield* everywhere("unknown usage key beside", pathsOf(format, COUNTS), splitCount);
  yield* renaming("record type", (files) => membersAt(files, format.kinds ?? ["type"]));
  yield* renaming("status", (files) => membersAt(files, pathsOf(format, STATUSES)));
  yield* renaming("block", (files) => [...files.values()].flat().flatMap((one) => blockTypes(one)));
}

export const changesTo = (format: Format, sample: SampleFiles): LogChange[] => [
  ...changesOfPlace(sample),
  ...changesOfFields(format, sample),
];
