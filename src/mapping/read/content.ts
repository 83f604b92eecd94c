import { sizeOf } from "../../builder/content.ts";
import { cutAt, filterMark, markAnywhereOn } from "../../builder/marks.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { type Text, textOf } from "../../input/text.ts";
import { type Cell, EMPTY, type MissingReason } from "../../model/cell.ts";
import type { Field, Mapping } from "../mapping.ts";

/** Anything but a string is its JSON. */
const asText = (value: unknown): Text => textOf(value) ?? textOf(JSON.stringify(value));

/** The length of the longest string in a value, since a writer may cut each on its own. */
function longest(value: unknown): number {
  const text = textOf(value);
  if (text || typeof value !== "object" || value === null) return text?.size ?? 0;
  return Object.values(value).reduce<number>((most, part) => Math.max(most, longest(part)), 0);
}

function declaredMark(value: unknown, { redacted, truncated }: Mapping): MissingReason | undefined {
  if (!redacted && !truncated) return undefined;
  const text = asText(value);
  if (redacted?.some((mark) => text.includes(mark))) return { cause: "redacted" };
  const mark = truncated?.find((one) => text.includes(one));
  if (mark === undefined) return undefined;
  return textOf(value) ? cutAt(text, text.toString().indexOf(mark)) : { cause: "cut" };
}

/** A prompt, a result or the like. */
export class MappedContent {
  readonly value: unknown;
  /** The log holds a hash in its place. */
  readonly isHash: boolean;
  /** Why it cannot stand for the original, if it cannot. */
  readonly spoilt: MissingReason | undefined;

  constructor(value: unknown, { hash, maxLength }: Field, mapping: Mapping) {
    this.value = value;
    this.isHash = hash === true;
    this.spoilt = declaredMark(value, mapping) ?? filterMark(value, markAnywhereOn);
    if (maxLength !== undefined && longest(value) >= maxLength) {
      this.spoilt ??= { cause: "capped", atLeast: maxLength, kept: fingerprint(value) };
    }
  }

  /** Whether the log holds the whole of it, where it must not be empty. */
  get kept(): Cell<true> | undefined {
    if (this.spoilt || this.isHash) return this.spoilt;
    return this.value === "" ? EMPTY : true;
  }

  get size(): Cell<number> | undefined {
    const { kept } = this;
    return kept === true ? sizeOf(this.value) : kept;
  }
}
