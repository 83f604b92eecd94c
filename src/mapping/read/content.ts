import { type Cell, EMPTY, type Hole } from "../../model/cell.ts";
import type { Field, Mapping } from "../mapping.ts";
import { asText, spoilOf } from "../markers.ts";
import { opened } from "../paths.ts";

/** A prompt, a result or the like. Each thing about it is worked out only for who asks. */
export class Content {
  readonly spoilt: Hole | undefined;
  /** The log holds a hash in its place. */
  readonly isHash: boolean;
  readonly #written: unknown;

  constructor(written: unknown, field: Field, mapping: Mapping) {
    this.#written = written;
    this.spoilt = spoilOf(written, field, mapping);
    this.isHash = field.hash === true;
  }

  get isEmpty(): boolean {
    return this.#written === "";
  }

  /** With JSON text opened. */
  open(): unknown {
    return opened(this.#written);
  }

  /** Of a hash, there is none. */
  size(): number | undefined {
    return this.isHash ? undefined : asText(this.#written).size;
  }

  /** Whether the log holds the whole of it, where it must not be empty. */
  kept(): Cell<true> | undefined {
    if (this.spoilt || this.isHash) return this.spoilt;
    return this.isEmpty ? EMPTY : true;
  }
}
