import { statSync } from "node:fs";
import { crc32 } from "node:zlib";
import { createTarDecoder, type ParsedTarEntry } from "modern-tar";
import { openPromise } from "yauzl";
import { UserError } from "../../model/user-error.ts";
import { type Stage, type Stop, Unseen } from "./stage.ts";

/** Reads one file of an archive. It may stop before the end of `content`. */
export type ReadEntry = (name: string, content: AsyncIterable<Uint8Array>) => Promise<void>;

const DAMAGED = "the archive is cut short or damaged";

/** A limit that a file in the archive breaks is the user's to hear of. */
const asDamage = (error: unknown) => (error instanceof UserError ? error : new Unseen(DAMAGED));

/** Hands over the files of a tar as they go by. Nothing is written to disk. */
export class Untar implements Stage {
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  /** Settles with what went wrong, if anything. */
  readonly #reading: Promise<unknown>;

  constructor(readEntry: ReadEntry) {
    const { readable, writable } = createTarDecoder({ strict: true });
    this.#writer = writable.getWriter();
    this.#reading = readEntries(readable, readEntry).catch(asDamage);
  }

  write(bytes: Uint8Array): Promise<void> {
    // The decoder keeps what it is given, and the caller may reuse it.
    return this.#writer.write(new Uint8Array(bytes)).catch(() => this.#finish());
  }

  async stop({ final, flaw }: Stop): Promise<void> {
    if (!final) return;
    await this.#writer.close().catch(() => {});
    await this.#finish();
    if (flaw) throw new Unseen(DAMAGED);
  }

  async #finish(): Promise<void> {
    const error = await this.#reading;
    if (error) throw error;
  }
}

async function readEntries(entries: AsyncIterable<ParsedTarEntry>, readEntry: ReadEntry) {
  for await (const { header, body } of entries) {
    await (header.type === "file" ? readEntry(header.name, body) : body.cancel());
  }
}

async function* checked(content: AsyncIterable<Buffer>, expected: number) {
  let checksum = 0;
  for await (const chunk of content) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== expected) throw new Error("wrong checksum");
}

/** A zip lists its files at its end, so it is read from the disk and not as a stream. */
export async function readZip(file: string, readEntry: ReadEntry): Promise<void> {
  if (!isOnDisk(file))
    throw new Unseen("it is a zip in a pipe or in another archive; save it as a file");
  try {
    const zip = await openPromise(file);
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName.endsWith("/")) continue;
      if (!entry.canDecodeFileData()) {
        throw new Unseen(
          "the zip is encrypted, or compressed otherwise than by deflate; unpack it",
        );
      }
      await readEntry(entry.fileName, checked(await zip.openReadStreamPromise(entry), entry.crc32));
    }
  } catch (error) {
    throw error instanceof Unseen ? error : asDamage(error);
  }
}

function isOnDisk(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
