import { fingerprint } from "../input/fingerprint.ts";
import { type Text, textOf } from "../input/text.ts";
import type { MissingReason } from "../model/cell.ts";
import { wordSearch } from "./word-search.ts";

// Between an agent and its log there may be a filter that knows nothing of the format.

const REDACTED: MissingReason = {
  cause: "redacted",
  detail: "a filter replaced all or part of it",
};
const SHORTENED: MissingReason = { cause: "cut", detail: "it ends in a mark of truncation" };

const ENDING = 48;
const ONLY_A_MASK =
  /^(?:[[<_*]*(?:redacted|masked|scrubbed|filtered)[\]>_*]*|redacted-by-\w+|\[(?:object )?Object\]|\[Array\]|[[<](?:not |un)serializable[\]>]|[[<](?:hidden|removed|omitted)[\]>]|\*{3,})$/i;
const ENDS_CUT = /[[<(](?:[\w .,]{0,24} )?truncated(?: \d+ \w+)?[\]>)]$|(?:\.\.\.|…) ?truncated$/i;

/** As in `<api key masked>`. */
const MASK_INSIDE = /[[<(*_][\w ]{0,20}(redacted|masked|scrubbed)|\bredacted[\]>)]|"\*{3,}"/i;
/** As in `… [truncated]`, `(120 more lines)` or `...truncated`. */
const CUT_INSIDE =
  /([[<(]|\.\.\.|…)[\w .,+]{0,24}(truncated|more (char|byte|lines?[\])>])|omitted (char|byte|line)|(chars|characters|bytes|lines) omitted)/i;
const hasWordOfMark = wordSearch([
  ...["redacted", "masked", "scrubbed", "omitted", "truncated"],
  ...["more char", "more byte", "more line"],
]);

/** Finds the sign that a text was redacted or cut. */
export type MarkFinder = (text: Text) => MissingReason | undefined;

/** The marks that any filter may leave. */
export function markOn(text: Text): MissingReason | undefined {
  const ending = text.tail(ENDING).trim();
  if (text.includes("REDACTED") || ONLY_A_MASK.test(ending || text.toString().trim())) {
    return REDACTED;
  }
  return ENDS_CUT.test(ending) ? SHORTENED : undefined;
}

/** As `<UUID>`, `[hidden]` or `xxxxxxxx-xxxx`. */
const PLACEHOLDER = /^(?:<[\w -]+>|\[[\w -]+\]|[x*-]{3,}|redacted|masked)$/i;

/** Whether a filter put this in the place of a short value, such as an id. */
export const isPlaceholder = (text: string): boolean =>
  PLACEHOLDER.test(text) || text.includes("REDACTED");

const LEAD_OF_MARK = /[\s.…]+$/;
const ENDS_IN_OPEN_MASK = /[[<*][a-z_ ]{0,30}$/i;

/** A text that was cut at an index. What is left can be compared, unless the cut is in a mask. */
export function cutAt(text: Text, index: number): MissingReason {
  const before = text.toString().slice(0, index);
  // Dots and spaces before the mark may be part of it.
  const lead = before.slice(-ENDING).match(LEAD_OF_MARK)?.[0].length ?? 0;
  const kept = before.slice(0, index - lead);
  if (ENDS_IN_OPEN_MASK.test(kept.slice(-ENDING))) return { cause: "cut" };
  return { cause: "cut", atLeast: kept.length, kept: fingerprint(kept) };
}

/** For a writer that we do not know, which may leave a mark anywhere, and in more spellings. */
export function markAnywhereOn(text: Text): MissingReason | undefined {
  // Most text has no stars and none of the words, which are far quicker to find than the marks.
  const isLong = text.head(ENDING).trim().length > "[filtered]".length;
  if (isLong && !hasWordOfMark(text) && !text.includes("***")) return undefined;
  if (MASK_INSIDE.test(text.toString())) return REDACTED;
  const cut = text.toString().search(CUT_INSIDE);
  return cut < 0 ? markOn(text) : cutAt(text, cut);
}

/** Why a value cannot be compared, if any text in it was redacted or cut, as `[REDACTED]` shows. */
export function filterMark(value: unknown, find: MarkFinder = markOn): MissingReason | undefined {
  const waiting = [value];
  while (waiting.length > 0) {
    const part = waiting.pop();
    const text = textOf(part);
    const mark = text && find(text);
    // What is left of one text says nothing of the others beside it.
    if (mark) return part === value ? mark : { cause: mark.cause, detail: mark.detail };
    if (text || typeof part !== "object" || part === null) continue;
    for (const member of Object.values(part)) waiting.push(member);
  }
  return undefined;
}
