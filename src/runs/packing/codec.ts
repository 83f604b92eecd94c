import { deserialize, serialize } from "node:v8";
import { PbfReader, PbfWriter } from "pbf";
import { asBuffer } from "../../input/scan/bytes.ts";
import { remembered } from "../../model/collections.ts";

// Plain data as bytes. Rows repeat a few lists of keys and many strings, and this writes each once,
// which makes it several times quicker and smaller than V8's own serialiser.

/** The keys of an object, in order. */
export type KeyList = readonly string[];
export type ByteRange = [start: number, end: number];

/** A value opens with one number: its kind, and above that its index, length or own value. */
const KIND = {
  word: 0,
  whole: 1,
  double: 2,
  string: 3,
  array: 4,
  object: 5,
  lazy: 6,
  other: 7,
} as const;
const KINDS = 8;
const LARGEST_WHOLE = 2 ** 24;
const WORDS: readonly unknown[] = [undefined, null, false, true];
const TRAILER_BYTES = 4;
const FIRST_BUFFER_BYTES = 2 ** 13;

/** The shapes that begin with some keys. */
interface KeyTrie {
  further: Map<string, KeyTrie>;
  shape: number | undefined;
}

const newBranch = (): KeyTrie => ({ further: new Map(), shape: undefined });

/**
 * Writes values one after another. Each can be decoded alone, given the `shapes` of them all. A
 * function stands for a `Lazy` value, and is decoded as one.
 */
export class Encoder {
  readonly shapes: KeyList[] = [];
  readonly #pbf = new PbfWriter(new Uint8Array(FIRST_BUFFER_BYTES));
  readonly #strings = new Map<string, number>();
  readonly #root = newBranch();

  /** `shapes` are those of an earlier encoder, and keep their places. */
  constructor(shapes: readonly KeyList[] = []) {
    for (const shape of shapes) this.#shapeOf(shape);
  }

  /** The value, then its strings as JSON, then the length of the first part. */
  add(value: unknown): ByteRange {
    const pbf = this.#pbf;
    const start = pbf.pos;
    this.#write(value);
    const length = pbf.pos - start;
    pbf.writeBytes(Buffer.from(JSON.stringify([...this.#strings.keys()])));
    pbf.writeFixed32(length);
    this.#strings.clear();
    return [start, pbf.pos];
  }

  /** The bytes of the values that were added since the last call. */
  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.#pbf.buf.slice(0, this.#pbf.pos);
    this.#pbf.pos = 0;
    return bytes;
  }

  #open(kind: number, detail = 0): void {
    this.#pbf.writeVarint(detail * KINDS + kind);
  }

  #write(value: unknown): void {
    if (typeof value === "string") this.#open(KIND.string, this.#indexOf(value));
    else if (typeof value === "number") this.#writeNumber(value);
    else if (value === undefined || value === null || typeof value === "boolean") {
      this.#open(KIND.word, WORDS.indexOf(value));
    } else if (Array.isArray(value)) {
      this.#open(KIND.array, value.length);
      for (const item of value) this.#write(item);
    } else if (typeof value === "function") {
      this.#open(KIND.lazy);
      this.#pbf.writeRawMessage(() => this.#write(value()), undefined);
    } else if (Object.getPrototypeOf(value) === Object.prototype) {
      this.#open(KIND.object, this.#shapeOf(Object.keys(value)));
      for (const key in value) this.#write(value[key as keyof object]);
    } else {
      this.#open(KIND.other);
      this.#pbf.writeBytes(serialize(value));
    }
  }

  #writeNumber(number: number): void {
    if (Object.is(number, number >>> 0) && number < LARGEST_WHOLE) {
      this.#open(KIND.whole, number);
    } else {
      this.#open(KIND.double);
      this.#pbf.writeDouble(number);
    }
  }

  #indexOf(string: string): number {
    const index = this.#strings.get(string);
    return index ?? this.#strings.set(string, this.#strings.size).size - 1;
  }

  #shapeOf(keys: KeyList): number {
    let branch = this.#root;
    for (const key of keys) {
      let next = branch.further.get(key);
      if (!next) {
        next = newBranch();
        branch.further.set(key, next);
      }
      branch = next;
    }
    branch.shape ??= this.shapes.push(keys) - 1;
    return branch.shape;
  }
}

type ObjectReader = (next: () => unknown) => object;

const READERS = new Map<string, ObjectReader>();
const READERS_OF_SHAPES = new WeakMap<readonly KeyList[], ObjectReader[]>();

/** An object literal for some keys. V8 makes one several times faster than it adds keys one by one. */
function readerOf(keys: KeyList): ObjectReader {
  // Only in brackets is `__proto__` a key like any other.
  const quoted = keys.map((key) => JSON.stringify(key === "__proto__" ? [key] : key));
  const body = `return { ${quoted.map((key) => `${key}: next()`)} }`;
  return remembered(READERS, body, () => new Function("next", body) as ObjectReader);
}

/** The value in the bytes of one span. */
export function decode(bytes: Uint8Array, shapes: readonly KeyList[]): unknown {
  const readers = remembered(READERS_OF_SHAPES, shapes, () => []);
  const pbf = new PbfReader(bytes);
  pbf.pos = bytes.length - TRAILER_BYTES;
  pbf.pos = pbf.readFixed32();
  const strings: string[] = JSON.parse(asBuffer(pbf.readBytes()).toString());
  pbf.pos = 0;

  function next(): unknown {
    const opening = pbf.readVarint();
    const detail = Math.floor(opening / KINDS);
    switch (opening % KINDS) {
      case KIND.word:
        return WORDS[detail];
      case KIND.whole:
        return detail;
      case KIND.double:
        return pbf.readDouble();
      case KIND.string:
        return strings[detail];
      case KIND.array: {
        const items: unknown[] = [];
        while (items.length < detail) items.push(next());
        return items;
      }
      case KIND.object:
        readers[detail] ??= readerOf(shapes[detail] ?? []);
        return readers[detail](next);
      case KIND.lazy: {
        const length = pbf.readVarint();
        const start = pbf.pos;
        pbf.pos += length;
        return () => {
          pbf.pos = start;
          return next();
        };
      }
      default:
        return deserialize(pbf.readBytes());
    }
  }
  return next();
}
