import type { Output } from "../../formats/format.ts";
import { remembered } from "../../model/remembered.ts";
import { type Field, nameOf, type Rule } from "../mapping.ts";
import { holdsAny, type Path, type Place, parsePath, placesAt, valueAt } from "../paths.ts";
import { isScalar } from "../patterns.ts";
import type { MappedEvent } from "../read/event.ts";
import type { Match } from "../read/match.ts";
import type { Lookout } from "./lookouts.ts";
import { nearPaths, showsList } from "./near-paths.ts";
import { sight } from "./sights.ts";
import type { Silence } from "./silences.ts";
import { StandIns } from "./stand-ins.ts";
import { NO_VALUE } from "./strays.ts";

/** How often one file is quoted for one field. */
const MOST_QUOTES = 3;
const MOST_NAMES = 100;
const MOST_NEAR_PATHS = 200;

/** A mistyped path is held against so many of a file's first records. */
export const RECORDS_FOR_SUGGESTIONS = 200;

const isName = (value: unknown) => isScalar(value) && /^[\w.:/ -]{1,48}$/.test(String(value));

const WORD = /^[a-z][a-z_-]{0,23}$/i;

/** A word, a number or a date: nothing that could be a prompt or a result. */
const QUOTABLE = /^([\w-]{1,20}|[\d\s.,:/+TZ-]{1,32}([AP]M)?)$/i;

/** The sight of finding each thing that is sought, which every file would spell anew. */
const findings = new WeakMap<Path | Silence, string>();

/** Notes how a mapping meets one file, for `mismatchesOf`. */
export class Witness {
  readonly #out: Pick<Output, "saw" | "hasSeen">;
  readonly #lookouts: ReadonlyMap<Rule, Lookout>;
  /** Those of the rules that have taken nothing so far, in this file or an earlier one. */
  readonly #idle: Map<Rule, Lookout>;
  readonly #done = new Set<Path | Silence>();
  readonly #looks = new Map<Path | string, number>();
  readonly #names = new Map<Path | string, Set<unknown>>();
  readonly #standIns = new Map<Silence, StandIns>();

  constructor(lookouts: ReadonlyMap<Rule, Lookout>, out: Pick<Output, "saw" | "hasSeen">) {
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

  matched({ rule, place }: Match, event: Pick<MappedEvent, "holds" | "written">): void {
    const { status } = rule.fields;
    if (status?.otherwise !== undefined) this.#sawStatus(status, event.written("status"));
    for (const silence of this.#lookouts.get(rule)?.silences ?? []) {
      if (silence.field) this.#listen(silence, place, event.holds(silence.field));
    }
    if (!this.#idle.delete(rule)) return;
    this.#out.saw(sight("used", nameOf(rule)));
    for (const path of [rule.each, ...rule.when.map(({ path }) => path)]) {
      if (path) this.#out.saw(sight("found", path.text));
    }
  }

  /** Looks for why some rules have taken nothing so far: their list, or a field that they test. */
  survey(record: Place, matches: readonly Match[]): void {
    for (const lookout of this.#idle.values()) {
      const { each, when } = lookout.rule;
      if (each) this.looked(each, record, showsList(each, record));
      for (const place of each ? placesAt(record, each) : [record]) {
        this.#surveyPlace(lookout, place, matches);
      }
      for (const path of each || when.length > 0 ? [] : lookout.callPaths) {
        this.looked(path, record, valueAt(record, path) !== undefined);
      }
    }
  }

  called(tool: string | undefined): void {
    if (this.#isNewName("tool", tool)) this.#out.saw(sight("tool", `${tool}`));
  }

  /** The name under which a type that no rule takes is reported. */
  unknownType(path: Path, type: unknown): string {
    this.#sawValue(path, type);
    return isName(type) ? String(type) : "(other)";
  }

  unclear(path: string, value: unknown, fix: string): void {
    if (!this.#isAmongFirst(MOST_QUOTES, path + fix)) return;
    const shown = isScalar(value) && QUOTABLE.test(String(value)) ? `"${value}"` : "a value";
    this.#out.saw(sight("unclear", path, shown, fix));
  }

  #surveyPlace(lookout: Lookout, place: Place, matches: readonly Match[]): void {
    const { rule, callPaths, findStray, silences } = lookout;
    for (const { path, values } of rule.when) {
      if (!values) continue;
      const found = valueAt(place, path);
      this.looked(path, place, found !== undefined);
      const isAlike = holdsAny(place, callPaths);
      for (const value of Array.isArray(found) ? found : [found]) {
        this.#sawValue(path, value);
        if (isAlike && this.#isNewName(`${rule.kind} at ${path.text}`, value)) {
          this.#out.saw(sight("alike", path.text, rule.kind, `${value}`));
        }
      }
    }
    const stray = findStray(place, matches);
    if (stray && (stray.value === NO_VALUE || this.#isNewName(nameOf(rule), stray.value))) {
      this.#out.saw(sight("stray", nameOf(stray.condition), stray.value));
    }
    for (const silence of silences) {
      if (silence.field || this.#done.has(silence) || !silence.concerns(place)) continue;
      this.#listen(silence, place, holdsAny(place, silence.paths));
    }
  }

  /** Until a record has one of a silence's own paths, another key may be standing in for them. */
  #listen(silence: Silence, place: Place, isBroken: boolean): void {
    if (this.#done.has(silence)) return;
    const used = remembered(findings, silence, () => sight("used", nameOf(silence)));
    if (this.#settles(silence, used, isBroken)) return;
    remembered(this.#standIns, silence, () => new StandIns(silence, this.#out)).search(place);
  }

  /** Ends the search for something that this record has, or that an earlier file had. */
  #settles(sought: Path | Silence, finding: string, isHere: boolean): boolean {
    if (!isHere && !this.#out.hasSeen(finding)) return false;
    this.#done.add(sought);
    this.#out.saw(finding);
    return true;
  }

  #sawStatus(status: Field, value: unknown): void {
    if (!isScalar(value) || !WORD.test(`${value}`)) return;
    const name = nameOf(status);
    if (this.#isNewName(name, value)) this.#out.saw(sight("status", name, `${value}`));
  }

  #sawValue({ text }: Path, value: unknown): void {
    if (this.#isNewName(`at ${text}`, value)) this.#out.saw(sight("value", text, `${value}`));
  }

  #isNewName(list: string, name: unknown): boolean {
    const names = remembered(this.#names, list, () => new Set());
    if (names.has(name) || names.size >= MOST_NAMES || !isName(name)) return false;
    names.add(name);
    return true;
  }

  #tryNear(path: Path, near: string, place: Place): void {
    const known = remembered(this.#names, path, () => new Set());
    if (known.has(near) || known.size >= MOST_NEAR_PATHS) return;
    if (valueAt(place, parsePath(near)) === undefined) return;
    known.add(near);
    this.#out.saw(sight("near", path.text, near));
  }

  #isAmongFirst(most: number, at: Path | string): boolean {
    const looks = this.#looks.get(at) ?? 0;
    this.#looks.set(at, looks + 1);
    return looks < most;
  }
}
