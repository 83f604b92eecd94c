import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { RecordSink } from "./decoder.ts";
import type { JsonObject } from "./json.ts";
import { Unseen } from "./stream/stage.ts";

const inMicroseconds = (microseconds: bigint) => {
  const date = new Date(Number(microseconds / 1000n)).toISOString();
  return date.replace("Z", `${`${microseconds % 1000n}`.padStart(3, "0")}Z`);
};

/** A `Date` would drop the microseconds, which put quick spans in order. */
const parsers = {
  timestampFromMicroseconds: inMicroseconds,
  timestampFromNanoseconds: (nanoseconds: bigint) => inMicroseconds(nanoseconds / 1000n),
};

/** A value as JSON would give it: an integer too large for a number comes as its digits. */
function plain(value: unknown): unknown {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
  }
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (Array.isArray(value)) return value.map(plain);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plain(member)]));
}

const giveUp = (): never => {
  throw new Unseen(
    "it is Parquet that is cut short, damaged, or in a pipe or an archive; save a whole copy as a file",
  );
};

/** Hands over each row as a record, with its number for a line. It holds one group of rows at a time. */
export async function readParquet(path: string, sink: RecordSink): Promise<void> {
  const file = await asyncBufferFromFile(path).catch(giveUp);
  const metadata = await parquetMetadataAsync(file).catch(giveUp);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    const options = { file, metadata, compressors, parsers, rowStart, rowEnd };
    const rows = await parquetReadObjects(options).catch(giveUp);
    for (const row of rows) sink.record(plain(row) as JsonObject, ++rowStart);
    // All rows have the same columns, so the first ones tell whether it is a log.
    if (rowStart > 0 && (sink.searchLimit ?? Infinity) < Infinity) return;
  }
}
