import type { Output } from "../../formats/format.ts";
import { remembered } from "../../model/remembered.ts";
import { type Field, type Mapping, nameOf, type Rule } from "../mapping.ts";
import { holdsAny, type Path, type Place, parsePath, placesAt, valueAt } from "../paths.ts";
import { isScalar } from "../patterns.ts";
import type { MappedEvent } from "../read/event.ts";
import type { Match } from "../read/match.ts";
import type { Listener, Lookout } from "./lookouts.ts";
import { isSlip, leadsIntoText, nearPaths, showsList } from "./near-paths.ts";
import { holdsText, holdsWords, isContent } from "./quoting.ts";
import { sight } from "./sights.ts";
import type { Silence } from "./silences.ts";
import { OTHER_VALUE } from "./strays.ts";
import { isPlainStatus } from "./topics.ts";

// These limits count within one file, so they bound what is said and never whether there is a doubt.
const MOST_QUOTES = 3;
const MOST_NAMES = 100;
const MOST_NEAR_PATHS = 200;

/** A path that misses is held against so many of a file's first records, for a suggestion. */
export const RECORDS_FOR_SUGGESTIONS = 200;

const isName = (value: unknown) => isScalar(value) && /^[\w.:/ -]{1,48}$/.test(String(value));

const PLAIN_PATH = /^[\w$@.:*[\]-]+$/;
const WORD = /^[a-z][a-z_-]{0,23}$/i;

/** A word, a number or a date. */
const QUOTABLE = /^([\w-]{1,20}|[\d\s.,:/+TZ-]{1,32}([AP]M)?)$/i;

// What follows from the mapping alone, which every file would work out anew.
const findings = new WeakMap<Path, string>();
const textPaths = new WeakMap<Path, boolean>();

const NO_SILENCES: readonly Silence[] = [];

/**
 * Notes how a mapping meets one file, for `mismatchesOf`. Each sign is that of a single record, and
 * a search ends only once the log is seen to have what is sought, which makes its signs void.
 */
export class Witness {
  readonly #mapping: Mapping;
  readonly #out: Pick<Output, "saw" | "hasSeen">;
  readonly #lookouts: ReadonlyMap<Rule, Lookout>;
  /** Those of the rules that have taken nothing so far, in this file or an earlier one. */
  readonly #idle: Map<Rule, Lookout>;
  readonly #done = new Set<Path | Silence>();
  readonly #looks = new Map<Path | string, number>();
  readonly #names = new Map<Path | string, Set<unknown>>();

  constructor(
    { mapping, lookouts }: { mapping: Mapping; lookouts: ReadonlyMap<Rule, Lookout> },
    out: Pick<Output, "saw" | "hasSeen">,
  ) {
    this.#mapping = mapping;
    this.#out = out;
    this.#lookouts = lookouts;
    this.#idle = new Map([...lookouts].filter(([, { used }]) => !out.hasSeen(used)));
  }

  looked(path: Path, place: Place, found: boolean): void {
    if (this.#done.has(path)) return;
    const finding = remembered(findings, path, () => sight("found", path.text));
    if (this.#settles(path, finding, found)) return;
    if (!this.#isAmongFirst(RECORDS_FOR_SUGGESTIONS, path)) return;
    this.#out.saw(sight("missed", path.text));
    for (const near of nearPaths(path, place)) this.#tryNear(path, near, place);
  }

  /** Returns the silent fields of which the event's record may speak in other words. */
  matched({ rule, place }: Match, event: Pick<MappedEvent, "holds" | "written">) {
    const lookout = this.#lookouts.get(rule);
    const { status } = rule.fields;
    if (status?.otherwise !== undefined) this.#sawStatus(status, event.written("status"), lookout);
    if (this.#idle.delete(rule)) this.#sawUsed(rule);
    let doubtful = NO_SILENCES;
    for (const silence of lookout?.silences ?? []) {
      if (silence.field && this.#hasStandIn(silence, place, event.holds(silence.field))) {
        doubtful = [...doubtful, silence];
      }
    }
    return doubtful;
  }

  /** Looks for why some rules have taken nothing so far: their list, or a field that they test. */
  survey(record: Place, matches: readonly Match[]): void {
    for (const lookout of this.#idle.values()) {
      const { each, when } = lookout.rule;
      if (each) this.#lookedToChoose(lookout, each, record, showsList(each, record));
      for (const place of each ? placesAt(record, each) : [record]) {
        this.#surveyPlace(lookout, place, matches);
      }
      for (const path of each || when.length > 0 ? [] : lookout.callPaths) {
        this.#lookedToChoose(lookout, path, record);
      }
    }
  }

  called(tool: string | undefined): void {
    if (this.#isNew("tool", tool) && isName(tool)) this.#out.saw(sight("tool", `${tool}`));
  }

  /** The name under which a type that no rule takes is reported. */
  unknownType(path: Path, type: unknown): string {
    const isText = remembered(textPaths, path, () => holdsText(path, this.#mapping));
    return isName(type) && !isText ? String(type) : OTHER_VALUE;
  }

  unclear(path: string, field: Field | undefined, value: unknown, fix: string): void {
    if (!this.#isAmongFirst(MOST_QUOTES, path + fix)) return;
    const isWord = isScalar(value) && QUOTABLE.test(String(value));
    const shown = isWord && field && holdsWords(field, this.#mapping) ? `"${value}"` : "a value";
    this.#out.saw(sight("unclear", path, shown, fix));
  }

  #sawUsed(rule: Rule): void {
    this.#out.saw(sight("used", nameOf(rule)));
    for (const path of [rule.each, ...rule.when.map(({ path }) => path)]) {
      if (path) this.#out.saw(sight("found", path.text));
    }
  }

  #surveyPlace(lookout: Lookout, place: Place, matches: readonly Match[]): void {
    for (const { path, values } of lookout.rule.when) {
      if (values) this.#lookedToChoose(lookout, path, place);
    }
    for (const { condition, sign, shown } of lookout.findStrays(place, matches)) {
      const name = nameOf(condition);
      if (this.#isNew(name + sign, shown)) this.#out.saw(sight("stray", name, sign, shown));
    }
    for (const silence of lookout.silences) {
      if (silence.field || this.#done.has(silence) || !silence.concerns(place)) continue;
      this.#hasStandIn(silence, place, holdsAny(place, silence.paths));
    }
  }

  /** A slip in a path that chooses records is a doubt, so every record is searched for one. */
  #lookedToChoose({ slipFinders }: Lookout, path: Path, place: Place, found?: boolean): void {
    if (this.#done.has(path)) return;
    this.looked(path, place, found ?? valueAt(place, path) !== undefined);
    for (const slip of this.#done.has(path) ? [] : (slipFinders.get(path)?.(place) ?? [])) {
      if (valueAt(place, slip) !== undefined) this.#out.saw(sight("near", path.text, slip.text));
    }
  }

  /** Until a record has one of a silence's own paths, another key may be standing in for them. */
  #hasStandIn(silence: Listener, place: Place, isBroken: boolean): boolean {
    if (this.#done.has(silence) || this.#settles(silence, silence.used, isBroken)) return false;
    const path = silence.findStandIn(place);
    if (path !== undefined) this.#out.saw(sight("instead", nameOf(silence), path));
    return path !== undefined;
  }

  /** Ends the search for something that this record has, or that an earlier file had. */
  #settles(sought: Path | Silence, finding: string, isHere: boolean): boolean {
    if (!isHere && !this.#out.hasSeen(finding)) return false;
    this.#done.add(sought);
    this.#out.saw(finding);
    return true;
  }

  #sawStatus(status: Field, value: unknown, lookout: Lookout | undefined): void {
    if (!isScalar(value) || !WORD.test(`${value}`)) return;
    if (!lookout?.namesStatuses && !isPlainStatus(`${value}`)) return;
    const name = nameOf(status);
    if (this.#isNew(name, value)) this.#out.saw(sight("status", name, `${value}`));
  }

  #isNew(list: Path | string, name: unknown, most = MOST_NAMES): boolean {
    const names = remembered(this.#names, list, () => new Set());
    if (names.has(name) || names.size >= most) return false;
    names.add(name);
    return true;
  }

  /** Below a record's own keys, a key may be content, and is suggested only if it cannot be. */
  #tryNear(path: Path, text: string, place: Place): void {
    if (this.#names.get(path)?.has(text)) return;
    const near = parsePath(text);
    if (valueAt(place, near) === undefined || !this.#isNew(path, text, MOST_NEAR_PATHS)) return;
    const isOwn = near.steps[0]?.upTo !== path.steps[0]?.upTo;
    const isPlain = () =>
      PLAIN_PATH.test(text) && !isContent(text, this.#mapping) && !leadsIntoText(near, place);
    if (isOwn || isSlip(path.text, text) || isPlain())
      this.#out.saw(sight("near", path.text, text));
  }

  #isAmongFirst(most: number, at: Path | string): boolean {
    const looks = this.#looks.get(at) ?? 0;
    this.#looks.set(at, looks + 1);
    return looks < most;
  }
}
