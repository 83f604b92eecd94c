import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serialize } from "node:v8";
import { VERSION } from "../model/version.ts";

export const MOST_BYTES = 2 * 2 ** 30;

export function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const usual = process.platform === "darwin" ? "Library/Caches" : ".cache";
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), usual), "answerable");
}

/** A short name for some plain data. */
export const digestOf = (value: unknown): string =>
  createHash("sha256").update(serialize(value)).digest("hex").slice(0, 24);

/** The bundle is named by a hash of its content, so the names in its folder tell builds apart. */
export const buildId = (): string =>
  `${VERSION} ${readdirSync(fileURLToPath(new URL(".", import.meta.url))).sort()}`;

/** The folder of one log, as it was read with one set of options. */
export interface CacheEntry {
  path: string;
  bytes: number;
  used: number;
}

function entryAt(path: string): CacheEntry[] {
  try {
    const sizes = readdirSync(path).map((name) => statSync(join(path, name)).size);
    return [{ path, bytes: sizes.reduce((a, b) => a + b, 0), used: statSync(path).mtimeMs }];
  } catch {
    // Another audit is changing it.
    return [];
  }
}

/** The latest to be used comes first. */
export function cacheEntries(): CacheEntry[] {
  const folder = cacheFolder();
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => entryAt(join(folder, name))).sort((a, b) => b.used - a.used);
}

/** Removes the entries that were used longest ago, until the rest fit. */
export function trimCache(mostBytes = MOST_BYTES): void {
  let bytes = 0;
  for (const entry of cacheEntries()) {
    if (mostBytes > 0 && bytes + entry.bytes <= mostBytes) bytes += entry.bytes;
    else rmSync(entry.path, { recursive: true, force: true });
  }
}
