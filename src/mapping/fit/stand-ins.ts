import type { Output } from "../../formats/format.ts";
import { isObject } from "../../input/json.ts";
import { nameOf } from "../mapping.ts";
import { named } from "../names.ts";
import { isAbsent, opened, type Place } from "../paths.ts";
import { folded, isScalar } from "../patterns.ts";
import { isSlip } from "./near-paths.ts";
import { sight } from "./sights.ts";
import type { Silence } from "./silences.ts";
import { isRoutine, testOfKey } from "./topics.ts";

const DEEPEST = 3;
const MOST_KEYS = 200;

/** Any other key may be the log's content, which no warning may quote. */
const FIELD_NAME = /^[a-z_$@][\w$@. -]{0,63}$/i;

/** Fields that are most often a flag that is written only when it is true. */
const FLAGS: readonly unknown[] = ["status", "retried", "decision"];

/** What is known of one key of the log. */
interface Key {
  speaks: ((value: unknown) => boolean) | undefined;
  isEntered: boolean;
  /** In how many records it was `true`, if it may be the missing flag. */
  raised: number | undefined;
}

/** Searches the records that lack a silent path for keys that may say the same in its place. */
export class StandIns {
  readonly #silence: Silence;
  readonly #out: Pick<Output, "saw">;
  readonly #keys = new Map<string, Key>();
  #records = 0;

  constructor(silence: Silence, out: Pick<Output, "saw">) {
    this.#silence = silence;
    this.#out = out;
  }

  search({ record, bindings }: Place): void {
    const item = bindings.findLast(({ upTo }) => this.#leadsThrough(upTo));
    this.#records++;
    this.#enter(item ? item.value : record, item ? `${item.upTo}.` : "", 1);
    for (const [path, { raised }] of this.#keys) {
      if (raised && raised < this.#records)
        this.#out.saw(sight("raised", nameOf(this.#silence), path));
    }
  }

  #enter(holder: unknown, above: string, depth: number): void {
    const members = opened(holder);
    if (!isObject(members) || depth > DEEPEST) return;
    for (const name of Object.keys(members)) {
      const [path, value] = [above + name, members[name]];
      const key = this.#keys.get(path) ?? this.#meet(path, name);
      if (!key || isAbsent(value)) continue;
      if (key.speaks?.(value)) this.#out.saw(sight("instead", nameOf(this.#silence), path));
      if (key.raised !== undefined && isScalar(value) && folded(value) === "true") key.raised++;
      else if (key.raised !== undefined) this.#lower(path, key);
      if (key.isEntered) this.#enter(value, `${path}.`, depth + 1);
    }
  }

  #lower(path: string, key: Key): void {
    key.raised = undefined;
    this.#out.saw(sight("lowered", path));
  }

  #meet(path: string, name: string): Key | undefined {
    if (this.#keys.size >= MOST_KEYS || !FIELD_NAME.test(name)) return undefined;
    const { paths, topic, explained, field } = this.#silence;
    const isFree = !explained.has(path);
    const isPayload = (["arguments", "result", "request"] as const).some(
      (payload) => named([{ path }], payload).length > 0,
    );
    const isMistyped = paths.some(({ text }) => isSlip(text, path));
    const speaks = isMistyped ? () => true : testOfKey(path, topic);
    const key = {
      speaks: isFree ? speaks : undefined,
      isEntered: this.#leadsThrough(path) || (isFree && !isPayload),
      raised: isFree && !speaks && FLAGS.includes(field) && !isRoutine(path) ? 0 : undefined,
    };
    this.#keys.set(path, key);
    return key;
  }

  #leadsThrough(holder: string): boolean {
    return this.#silence.paths.some(({ text }) => text.startsWith(`${holder}.`));
  }
}
