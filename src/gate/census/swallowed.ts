import { STATUSES } from "../../mapping/draft/status.ts";
import { Seen } from "../../mapping/fit/sights.ts";
import { NOTHINGS } from "../../mapping/fit/topics.ts";
import { type Field, nameOf } from "../../mapping/mapping.ts";
import { snake } from "../../mapping/names.ts";
import { anyOf } from "../../mapping/patterns.ts";
import { readTruth } from "../../mapping/spellings.ts";
import type { Layout } from "./layout.ts";

/** The doubtful words that a mapped status had in a log, and that only its `otherwise` reads. */
export interface Swallowed {
  path: string;
  readAs: string;
  /** A word contradicts if it plainly means success and is read as a failure, or the reverse. */
  words: { word: string; contradicts: boolean }[];
}

const NEGATED = /(^|_)(no|non|not|without)_/;

const meaningOf = (word: string) => STATUSES.find(([, words]) => words.test(word))?.[0];

/** `true` has none, as a field may say `ok` with it, or `failed`. */
function plainMeaning(word: string): string | undefined {
  if (readTruth(word) !== undefined || NEGATED.test(word)) return undefined;
  const namesFailure = word.split("_").some((part) => meaningOf(part) === "error");
  return meaningOf(word) ?? (namesFailure ? "error" : undefined);
}

function doubtfulWords(field: Field, written: readonly string[]): Swallowed["words"] {
  const { values = {}, otherwise, absent } = field;
  const patterns = Object.keys(values);
  const isListed = anyOf(patterns);
  const holdsError = absent === "ok" && otherwise === "error";
  // Such a field holds messages, of which only a plain word for the opposite may be kept.
  const isFreeText = holdsError || patterns.some((pattern) => pattern.includes("*"));
  const opposite = otherwise === "ok" ? "error" : "ok";
  const unlisted = written.filter((value) => !isListed(value)).map(snake);
  return [...new Set(unlisted)].flatMap((word) => {
    const saysNone = holdsError && (word === "false" || NOTHINGS.includes(word));
    const meaning = saysNone ? "ok" : plainMeaning(word);
    const contradicts = meaning === opposite;
    return contradicts || (meaning !== otherwise && !isFreeText) ? { word, contradicts } : [];
  });
}

/** One for each status that has an `otherwise`, given all that the mapping's readers `saw`. */
export function swallowedIn(layout: Layout, saw: ReadonlySet<string>): Swallowed[] {
  const seen = new Seen(saw);
  return (layout.mapping?.rules ?? []).flatMap(({ fields: { status } }) => {
    const path = status?.paths[0]?.text;
    if (status?.otherwise === undefined || path === undefined || layout.isContent(path)) return [];
    const words = doubtfulWords(status, seen.of("status", nameOf(status)));
    return { path, readAs: String(status.otherwise), words };
  });
}
