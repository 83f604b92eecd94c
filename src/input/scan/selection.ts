import { Member } from "./member.ts";

/** A path as its keys, without array marks. */
export const pathKeys = (path: string): string[] => path.replace(/\[\d*\]/g, "").split(".");

type Take = "field" | "bulk";

/** What is left of a declared path at some depth of a record. */
interface Rest {
  keys: readonly string[];
  take: Take;
}

interface Below {
  named: Map<string, Selection>;
  others: Selection | undefined;
}

/** Some objects have ids or paths for keys, which are not worth remembering. */
const MOST_MEMBERS = 512;

/** Which parts of a JSON value to take. An array's selection is that of each of its items. */
export class Selection {
  static readonly EVERYTHING = new Selection([], "field");

  /** Every key and value, with no long string decoded. */
  static readonly LAZILY = new Selection([], "bulk");

  /** `others` says how to take what no path names. Without it, that is skipped. */
  static of(
    fields: readonly string[],
    bulk: readonly string[] = [],
    others?: Selection,
  ): Selection {
    const rests = (paths: readonly string[], take: Take) =>
      paths.map((path) => ({ keys: pathKeys(path), take }));
    return new Selection([...rests(fields, "field"), ...rests(bulk, "bulk")], undefined, others);
  }

  /** A long string here is handed over as a `Text`. */
  readonly lazy: boolean;
  readonly #take: Take | undefined;
  readonly #deeper: readonly Rest[];
  readonly #others: Selection | undefined;
  readonly #members = new Map<string, Member>();
  #below: Below | undefined;
  /** Stands above a whole record, to remember how records open. */
  readonly top = new Member("", this);

  /** The longest declared path decides how a value is taken, and a field wins a tie. */
  private constructor(rests: readonly Rest[], inherited: Take | undefined, others?: Selection) {
    const ends = (take: Take) => rests.some((rest) => rest.take === take && rest.keys.length === 0);
    this.#take = (["field", "bulk"] as const).find(ends) ?? inherited;
    this.#deeper = rests.filter(({ keys }) => keys.length > 0);
    this.#others = others;
    this.lazy = this.#take === "bulk";
  }

  member(key: string): Member {
    let member = this.#members.get(key);
    if (!member) {
      this.#below ??= this.#selectBelow();
      member = new Member(key, this.#below.named.get(key) ?? this.#below.others);
      if (this.#members.size >= MOST_MEMBERS) this.#forget();
      this.#members.set(key, member);
    }
    return member;
  }

  #forget(): void {
    for (const { next, first } of this.#members.values()) {
      next.forget();
      first.forget();
    }
    this.#members.clear();
  }

  #selectBelow(): Below {
    const anyKey: Rest[] = [];
    const named = new Map<string, Rest[]>();
    for (const { keys, take } of this.#deeper) {
      if (keys[0] === "*") anyKey.push({ keys: keys.slice(1), take });
      // A key may hold dots itself, as attribute names do.
      for (let length = 1; length <= keys.length && keys[length - 1] !== "*"; length++) {
        const key = keys.slice(0, length).join(".");
        named.set(key, [...(named.get(key) ?? []), { keys: keys.slice(length), take }]);
      }
    }

    const below: Below = { named: new Map(), others: this.#others };
    for (const [key, rests] of named) {
      below.named.set(key, new Selection([...rests, ...anyKey], this.#take, this.#others));
    }
    if (this.#take || anyKey.length > 0) {
      below.others =
        this.#deeper.length === 0 ? this : new Selection(anyKey, this.#take, this.#others);
    }
    return below;
  }
}
