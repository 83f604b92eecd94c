import { constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Database } from "node-sqlite3-wasm";
import { fileChunks } from "./chunks.ts";
import type { Decoder } from "./decoder.ts";
import { isObject, type JsonObject } from "./json.ts";
import { GiveUp, Unseen } from "./stream/stage.ts";

const MAGIC = "SQLite format 3\0";
/** It changes whenever the write-ahead log starts over. */
const WAL_HEADER = 32;
const MOST_COPIES = 5;

export type SqlQuery = (sql: string, ...values: string[]) => Iterable<JsonObject>;

/** An agent's database of sessions. */
export interface SqliteStore {
  /** What its file is called. */
  name: RegExp;
  /** Text of its schema that lies near the start of the file, by which a renamed one is known. */
  schema: string;
  /** `undefined` stands for a row that is damaged. */
  records(
    query: SqlQuery,
  ): AsyncIterable<JsonObject | undefined> | Iterable<JsonObject | undefined>;
}

/** The object in a column of JSON text. */
export function jsonIn(column: unknown): JsonObject | undefined {
  try {
    const value = JSON.parse(String(column));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function startOf(file: string, length: number): string {
  const [start] = existsSync(file) ? fileChunks(file, 0, length) : [];
  return start?.toString("latin1") ?? "";
}

/** Even a reader of SQLite takes locks and leaves files beside the database, so only a copy is opened. */
function copyDatabase(file: string, copy: string): void {
  const wal = `${file}-wal`;
  // A writer that only adds to its log leaves both as they are, and a half-copied commit is ignored.
  const state = () => `${statSync(file, { bigint: true }).ctimeNs} ${startOf(wal, WAL_HEADER)}`;
  for (let attempt = 0; attempt < MOST_COPIES; attempt++) {
    const before = state();
    rmSync(`${copy}-wal`, { force: true });
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
    if (existsSync(wal)) copyFileSync(wal, `${copy}-wal`, constants.COPYFILE_FICLONE);
    if (state() === before) return;
  }
  throw new Unseen("the database kept changing while it was copied; try again");
}

function* rowsOf(database: Database, sql: string, values: string[]): Generator<JsonObject> {
  const statement = database.prepare(sql);
  try {
    yield* statement.iterate(values);
  } finally {
    statement.finalize();
  }
}

export const isSqlite = (head: Uint8Array): boolean =>
  Buffer.from(head.subarray(0, MAGIC.length)).toString("latin1") === MAGIC;

/** Reads a store as it is now, with the rows that lie only in its `-wal` file. */
export const sqliteDecoder = (store: SqliteStore): Decoder => ({
  claims(head, file) {
    if (!isSqlite(head)) return false;
    return store.name.test(basename(file)) || Buffer.from(head).includes(store.schema);
  },
  async read(_, sink, file) {
    const isFile = existsSync(file) && statSync(file).isFile();
    if (!isFile || startOf(file, MAGIC.length) !== MAGIC) {
      throw new Unseen("it is a database; unpack it with its -wal file, and name the file");
    }
    const { default: sqlite } = await import("node-sqlite3-wasm");
    const folder = mkdtempSync(join(tmpdir(), "answerable-"));
    let database: Database | undefined;
    let line = 0;
    try {
      const path = join(folder, "copy");
      copyDatabase(file, path);
      const copy = new sqlite.Database(path);
      database = copy;
      // This build has no shared memory, and reads a write-ahead log only in this mode.
      copy.exec("pragma locking_mode = exclusive; pragma schema_version");
      // Both files are open now. Without names, they cannot outlast an audit that is interrupted.
      for (const ending of ["", "-wal"]) rmSync(path + ending, { force: true });
      for await (const record of store.records((sql, ...values) => rowsOf(copy, sql, values))) {
        if (record) sink.record(record, ++line);
        else sink.damaged(++line);
      }
    } catch (error) {
      if (!(error instanceof sqlite.SQLite3Error)) throw error;
      if (line > 0) sink.damaged(line + 1);
      throw new Unseen(`the database cannot be read to its end (${error.message})`);
    } finally {
      database?.close();
      rmSync(folder, { recursive: true, force: true });
    }
    // The file's own bytes are not needed.
    throw new GiveUp();
  },
});
