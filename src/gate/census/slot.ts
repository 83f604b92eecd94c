import { fingerprint } from "../../input/fingerprint.ts";
import type { Layout, Use } from "./layout.ts";

const MOST_REMEMBERED_SIGNS = 100;

/** That a field has a value, as `is_error`, or a telling one, as `is_error=true`. */
export interface Mark {
  text: string;
  print: number;
}

const markOf = (text: string): Mark => ({ text, print: fingerprint(text) });

/** A key at one place in a format's records, with all that the census asks of it worked out once. */
export class Slot implements Use {
  readonly path: string;
  readonly watched: boolean;
  readonly entered: boolean;
  /** The path of the object that has it. */
  readonly holder: string;
  /** The path of the items in its list. */
  readonly items: string;
  readonly tellsKind: boolean;
  readonly isContent: boolean;
  /** It holds the name of a tool. */
  readonly namesTool: boolean;
  readonly filled: Mark;
  readonly #signs = new Map<string, Mark>();

  constructor({ path, watched, entered }: Use, holder: string, layout: Layout) {
    this.path = path;
    this.watched = watched;
    this.entered = entered;
    this.holder = holder;
    this.items = `${path}[]`;
    this.tellsKind = layout.tellsKind(path);
    this.isContent = watched && layout.isContent(path);
    this.namesTool = layout.evidenceAt(path).includes("tool-name");
    this.filled = markOf(path);
  }

  showing(sign: string): Mark {
    let mark = this.#signs.get(sign);
    if (!mark) {
      mark = markOf(`${this.path}=${sign}`);
      if (this.#signs.size < MOST_REMEMBERED_SIGNS) this.#signs.set(sign, mark);
    }
    return mark;
  }
}
