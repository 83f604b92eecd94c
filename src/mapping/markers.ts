import { fingerprint } from "../input/fingerprint.ts";
import { type Text, textOf } from "../input/text.ts";
import type { Hole } from "../model/cell.ts";
import type { Field, Mapping } from "./mapping.ts";
import { wordSearch } from "./word-search.ts";

/** A word in brackets or stars, as in `[REDACTED]` or `<api key masked>`. */
const REDACTED = /[[<(*_][\w ]{0,20}(redacted|masked|scrubbed)|\bredacted[\]>)]|"\*{3,}"/i;

/** Text that is nothing but a mask. */
const MASK = /^\s*(\*{3,}|redacted|[[<](hidden|removed|filtered|omitted)[\]>])\s*$/i;
const LONGEST_MASK = 128;

/** As in `… [truncated]`, `(120 more lines)` or `...truncated`. */
const TRUNCATED =
  /([[<(]|\.\.\.|…)[\w .,+]{0,24}(truncated|more (char|byte)|omitted (char|byte|line)|(chars|characters|bytes|lines) omitted)/i;

/** Text with either marker has stars or one of these words, which are far quicker to look for. */
const hasWordOfMarker = wordSearch([
  "redacted",
  "masked",
  "scrubbed",
  "omitted",
  "truncated",
  "more char",
  "more byte",
]);

function indexOfMarker(
  text: Text,
  usual: RegExp | false,
  own: readonly string[] | undefined,
): number {
  const marker = own?.find((one) => text.includes(one));
  if (marker !== undefined) return text.toString().indexOf(marker);
  return usual ? text.toString().search(usual) : -1;
}

/** The length of the longest string in a value, since a writer may cut each on its own. */
function longest(value: unknown): number {
  const text = textOf(value);
  if (text || typeof value !== "object" || value === null) return text?.size ?? 0;
  return Object.values(value).reduce<number>((most, part) => Math.max(most, longest(part)), 0);
}

/** Why content cannot stand for the original, if it cannot. `text` is the content as text. */
export function spoilOf(
  value: unknown,
  text: Text,
  { maxLength }: Pick<Field, "maxLength">,
  markers: Pick<Mapping, "redacted" | "truncated">,
): Hole | undefined {
  const suspect = hasWordOfMarker(text) || text.includes("***");
  if ((suspect || text.size <= LONGEST_MASK) && MASK.test(text.toString()))
    return { cause: "redacted" };
  if (indexOfMarker(text, suspect && REDACTED, markers.redacted) >= 0) return { cause: "redacted" };
  const cut = indexOfMarker(text, suspect && TRUNCATED, markers.truncated);
  if (cut >= 0) {
    const kept = textOf(value) && fingerprint(text.toString().slice(0, cut));
    return { cause: "cut", atLeast: cut, kept };
  }
  if (maxLength === undefined || longest(value) < maxLength) return undefined;
  return { cause: "capped", atLeast: maxLength, kept: fingerprint(value) };
}
