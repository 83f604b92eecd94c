import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import type { Bytes } from "../runs/packing/byte-store.ts";
import { CacheFault } from "./fault.ts";
import { trimCache } from "./folder.ts";

/** Where some bytes lie in a segment, with their checksum. */
export type BlobRef = [segment: string, offset: number, length: number, checksum: number];

const INDEX = "index";
const CHECKSUM_BYTES = 4;
const MOST_SEGMENTS = 40;
/** A file that no index lists may belong to an audit that is still running. */
const GRACE_MS = 600_000;

/** The folders that have failed this process. It does without them from then on. */
const FAILED = new Set<string>();

const openFiles = new FinalizationRegistry(closeSync);

/**
 * One entry of the cache: an index, and the blobs that it lists. Each audit appends to a segment of
 * its own and then replaces the index whole, so neither a kill nor a second audit can mix two states.
 */
export class BlobStore<Index> {
  readonly #folder: string;
  readonly #descriptors = new Map<string, number>();
  #segment = randomUUID();
  #size = 0;
  #unwritable = false;

  static at<Index>(folder: string): BlobStore<Index> | undefined {
    return FAILED.has(folder) ? undefined : new BlobStore(folder);
  }

  private constructor(folder: string) {
    this.#folder = folder;
  }

  readIndex(): Index | undefined {
    try {
      const bytes = readFileSync(join(this.#folder, INDEX));
      const body = bytes.subarray(CHECKSUM_BYTES);
      return crc32(body) === bytes.readUInt32BE() ? deserialize(body) : undefined;
    } catch {
      return undefined;
    }
  }

  read([segment, offset, length, checksum]: BlobRef): Buffer {
    const bytes = this.#readAt(segment, offset, length);
    return crc32(bytes) === checksum ? bytes : this.#fail();
  }

  /** A blob that stays on disk. It is checked when it is first used. */
  open(ref: BlobRef): Bytes {
    const [segment, offset, length] = ref;
    let checked = false;
    const subarray = (start: number, end: number) => {
      if (checked) return this.#readAt(segment, offset + start, end - start);
      checked = true;
      return this.read(ref).subarray(start, end);
    };
    return { length, subarray };
  }

  /** Once a write has failed, as on a full disk, nothing more is written and `commit` does nothing. */
  write(bytes: Uint8Array): BlobRef {
    const ref: BlobRef = [this.#segment, this.#size, bytes.length, crc32(bytes)];
    this.#try(() => {
      if (this.#size === 0) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.#descriptorOf(this.#segment, "a+"), bytes);
    });
    this.#size += bytes.length;
    return ref;
  }

  /** Keeps the entry from being taken for an old one. */
  touch(): void {
    this.#try(() => utimesSync(this.#folder, new Date(), new Date()));
  }

  /** Makes an index the current one. `refs` are all of its blobs, and are changed if those move. */
  commit(index: Index, refs: readonly BlobRef[]): void {
    this.#try(() => {
      const before = new Set(refs.map(([segment]) => segment));
      if (this.#isWasteful(before, refs)) this.#compact(refs);
      if (this.#unwritable) return;
      const body = serialize(index);
      const checksum = Buffer.alloc(CHECKSUM_BYTES);
      checksum.writeUInt32BE(crc32(body));
      const draft = join(this.#folder, randomUUID());
      for (const part of [checksum, body]) appendFileSync(draft, part, { mode: 0o600 });
      renameSync(draft, join(this.#folder, INDEX));

      const listed = new Set([INDEX, ...refs.map(([segment]) => segment)]);
      for (const name of readdirSync(this.#folder).filter((own) => !listed.has(own))) {
        const path = join(this.#folder, name);
        if (before.has(name) || Date.now() - statSync(path).mtimeMs > GRACE_MS) rmSync(path);
      }
      trimCache();
    });
  }

  #isWasteful(segments: ReadonlySet<string>, refs: readonly BlobRef[]): boolean {
    let spare = 0;
    for (const segment of segments) spare += statSync(join(this.#folder, segment)).size;
    for (const [, , length] of refs) spare -= 2 * length;
    return spare > 0 || segments.size > MOST_SEGMENTS;
  }

  #compact(refs: readonly BlobRef[]): void {
    this.#segment = randomUUID();
    this.#size = 0;
    for (const ref of refs) Object.assign(ref, this.write(this.read(ref)));
  }

  #descriptorOf(segment: string, flags = "r"): number {
    let descriptor = this.#descriptors.get(segment);
    if (descriptor === undefined) {
      descriptor = openSync(join(this.#folder, segment), flags, 0o600);
      this.#descriptors.set(segment, descriptor);
      openFiles.register(this, descriptor);
    }
    return descriptor;
  }

  #readAt(segment: string, offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    try {
      if (readSync(this.#descriptorOf(segment), bytes, 0, length, offset) === length) return bytes;
    } catch {
      // The segment has gone.
    }
    return this.#fail();
  }

  #try(write: () => void): void {
    try {
      if (!this.#unwritable) write();
    } catch {
      this.#unwritable = true;
      this.#remove(this.#segment);
    }
  }

  #remove(name: string): void {
    try {
      rmSync(join(this.#folder, name));
    } catch {
      // It was never made, or the disk is read-only.
    }
  }

  #fail(): never {
    FAILED.add(this.#folder);
    this.#remove(INDEX);
    throw new CacheFault(`${this.#folder}: the cache is damaged`);
  }
}
