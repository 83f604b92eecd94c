import { basename } from "node:path";
import { groupBy } from "../model/group-by.ts";
import { fileChunks } from "./chunks.ts";
import type { FoundFile } from "./files.ts";

// Checkpoints and backups hold one log many times over, each as long as it had grown by then.

/** A smaller file takes no longer to read than to compare. */
const SMALLEST = 2 ** 16;
const SAMPLE = 2 ** 10;

function sampleOf(file: string): string {
  const [chunk] = fileChunks(file, SMALLEST - SAMPLE, SMALLEST);
  return chunk?.toString("latin1") ?? "";
}

/** For each file that looks like the start of another of its name, the longest such file. */
export function likelyPrefixes(files: readonly FoundFile[]): Map<string, string> {
  const longestFirst = files
    .filter(({ size = 0 }) => size >= SMALLEST)
    .sort((a, b) => (b.size ?? 0) - (a.size ?? 0))
    .map(({ path }) => path);
  const longer = new Map<string, string>();
  for (const namesakes of groupBy(longestFirst, (path) => basename(path)).values()) {
    if (namesakes.length === 1) continue;
    for (const [longest = "", ...others] of groupBy(namesakes, sampleOf).values()) {
      for (const other of others) longer.set(other, longest);
    }
  }
  return longer;
}

/** Whether all the bytes of one file open another. */
export function isPrefix(file: string, longer: string): boolean {
  const others = fileChunks(longer);
  try {
    for (const chunk of fileChunks(file)) {
      const other: Buffer | undefined = others.next().value;
      if (!other?.subarray(0, chunk.length).equals(chunk)) return false;
    }
    return true;
  } finally {
    others.return(undefined);
  }
}
