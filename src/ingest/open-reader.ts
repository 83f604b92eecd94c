import { RecordReader } from "../input/records.ts";
import { Feed } from "./feed.ts";
import type { Log } from "./log.ts";

/** Starts on one file or stream of a log, whose bytes the caller then writes as they come. */
export function openReader(log: Log, file: string, longer?: string): RecordReader {
  const decoders = log.options.formats.flatMap(
    (format) => (format.envelope ?? format).decoder ?? [],
  );
  const feed = new Feed(log, file);
  feed.longer = longer;
  return new RecordReader(file, feed, decoders);
}
