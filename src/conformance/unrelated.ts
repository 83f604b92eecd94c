import type { Format } from "../formats/format.ts";
import { isObject, type JsonObject } from "../input/json.ts";
import { fieldsOf } from "../model/scheme.ts";
import { membersAt, type SampleFiles } from "./changes.ts";

const ID_KEY = /(?:^|[^a-zA-Z])(?:uu)?ids?$|[a-z](?:Id|ID|Uuid)s?$/;
const WORDS = /[\w-]+/g;
const ISO_TIME = /^\d{4}-\d\d-\d\dT/;
const isEpochMs = (value: number) => value > 1e12 && value < 1e13;
const MONTH_MS = 30 * 24 * 3_600_000;

function* idsIn(value: unknown, key = ""): Generator<unknown> {
  if (Array.isArray(value)) for (const item of value) yield* idsIn(item, key);
  else if (isObject(value)) for (const [own, one] of Object.entries(value)) yield* idsIn(one, own);
  else if (typeof value === "string" && ID_KEY.test(key)) yield value;
}

/** The same work as a sample's, done a month later, with other ids, in other files. */
export function unrelatedCopy(format: Format, files: SampleFiles): SampleFiles {
  const paths = format.schemes.flatMap((scheme) => fieldsOf(scheme, "session-id"));
  const sessions = new Set(membersAt(files, paths).map(({ holder, key }) => holder[key]));
  // An id may stand inside a text, or inside another id, as in `agent#2`.
  const ids = [...idsIn([...files.values()]), ...sessions];
  const words = new Set(ids.map((id) => `${id}`.match(WORDS)?.[0]));
  const rename = (text: string) =>
    text.replace(WORDS, (word) => (words.has(word) ? `${word}ff` : word));
  const change = (_: string, value: unknown) => {
    if (typeof value === "number" && (isEpochMs(value) || sessions.has(value))) {
      return value + MONTH_MS;
    }
    if (typeof value !== "string") return value;
    const time = ISO_TIME.test(value) && Date.parse(value);
    return time ? new Date(time + MONTH_MS).toISOString() : rename(value);
  };
  return new Map(
    Array.from(files, ([file, records]): [string, JsonObject[]] => [
      `later/${rename(file)}`,
      JSON.parse(JSON.stringify(records), change),
    ]),
  );
}
