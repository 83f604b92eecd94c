import { type BigIntStats, existsSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve, sep } from "node:path";
import { fileError } from "./read-text.ts";

export const STDIN = "-";

export interface FoundFile {
  path: string;
  /** Unknown for stdin and for a pipe. */
  size: number | undefined;
  /** The user gave its path or a glob that matches it, and not just its folder. */
  named?: boolean;
  /** A text that changes whenever its content may have. */
  stamp?: string;
}

export interface FoundFiles {
  files: FoundFile[];
  /** What a folder holds that has no content to read: sockets, pipes and links to nothing. */
  others: string[];
}

const LEADS_NOWHERE = new Set(["ENOENT", "ELOOP", "ENOTDIR"]);
const SQLITE_COMPANION = /^(.+)-(?:wal|shm)$/;
const UNREADABLE = "make it readable, or name the logs without it";

function statOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch (error) {
    if (LEADS_NOWHERE.has((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw fileError(path, error, UNREADABLE);
  }
}

/**
 * It has the ctime, which unlike the mtime cannot be set back. A file that changed within the
 * clock's last tick could change again with no sign, so it gets a stamp that never matches.
 */
function stampOf({ size, mtimeNs, ctimeNs, ctimeMs, ino }: BigIntStats): string {
  const tickMs = ctimeNs % 1_000_000_000n === 0n ? 2000 : 20;
  const isSettled = Date.now() - Number(ctimeMs) > tickMs;
  return isSettled ? `${size} ${mtimeNs} ${ctimeNs} ${ino}` : String(Math.random());
}

const foundAt = (path: string, stats: BigIntStats): FoundFile =>
  stats.isFile()
    ? { path, size: Number(stats.size), stamp: stampOf(stats) }
    : { path, size: undefined };

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw fileError(folder, error, UNREADABLE);
  }
}

/** Windows separates folders with a backslash. Elsewhere, one before a bracket escapes it. */
const SEPARATOR = sep === "\\" ? /[\\/]/ : /\/|\\(?![()[\]{}])/;
const WILDCARD = /[*?[{]|[@+!]\(/;
/** Parentheses stand for themselves, as in `run (1).jsonl`, unless they hold a choice. */
const PLAIN_PARENTHESES = /(?<![\\@+!])\(([^()|]*)\)/g;

/** What a glob matches. The folders that it begins with are taken as they are written, if they exist. */
function matchesOf(glob: string): string[] {
  const parts = glob.split(SEPARATOR);
  const folderOf = (length: number) => (length > 0 ? `${parts.slice(0, length).join("/")}/` : "");
  let literal = parts.length - 1;
  while (literal > 0 && !existsSync(folderOf(literal))) literal--;
  const rest = parts.slice(literal).join("/");
  if (!WILDCARD.test(rest) && !/[\\(]/.test(glob)) return [];

  // The library passes over a folder that it cannot list, and so would leave its logs out.
  const failures: unknown[] = [];
  const list = (folder: string) => {
    try {
      return statOf(folder)?.isDirectory() ? entriesOf(folder) : [];
    } catch (error) {
      failures.push(error);
      return [];
    }
  };
  const { globSync } = createRequire(import.meta.url)("tinyglobby") as typeof import("tinyglobby");
  const matches = globSync(rest.replace(PLAIN_PARENTHESES, "\\($1\\)"), {
    cwd: folderOf(literal) || ".",
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    fs: { readdirSync: list as unknown as typeof readdirSync },
  });
  if (failures.length > 0) throw failures[0];
  return matches.map((match) => join(folderOf(literal), match)).sort();
}

class Search implements FoundFiles {
  readonly files: FoundFile[] = [];
  readonly others: string[] = [];
  /** Followed last, so that a file goes by its own name where it can: formats read that. */
  readonly links: string[] = [];
  readonly #seen = new Map<string, FoundFile>();

  /** Something that the user named. It may be a pipe, and it has to exist. */
  addNamed(path: string): void {
    try {
      this.#add(path, statSync(path, { bigint: true }), true);
    } catch (error) {
      const matches = error instanceof Error && "errno" in error ? matchesOf(path) : [];
      if (matches.length === 0) throw fileError(path, error);
      for (const match of matches) this.addFound(match, true);
    }
  }

  addFound(path: string, named = false): void {
    const stats = statOf(path);
    if (stats?.isFile() || stats?.isDirectory()) this.#add(path, stats, named);
    else this.others.push(path);
  }

  #add(path: string, stats: BigIntStats, named: boolean): void {
    // Some network file systems number no file.
    const identity = stats.ino === 0n ? resolve(path) : `${stats.dev}:${stats.ino}`;
    const earlier = this.#seen.get(identity);
    const file = earlier ?? foundAt(path, stats);
    if (named) file.named = true;
    if (earlier) return;
    this.#seen.set(identity, file);
    if (!stats.isDirectory()) {
      this.files.push(file);
      return;
    }
    for (const entry of entriesOf(path)) {
      if (entry.isSymbolicLink()) this.links.push(join(path, entry.name));
      else this.addFound(join(path, entry.name));
    }
  }
}

/** What some paths, folders and globs name: each file once, however it is reached, in a fixed order. */
export function findFiles(paths: readonly string[]): FoundFiles {
  const search = new Search();
  for (const path of [...new Set(paths)].sort()) {
    if (path === STDIN) search.files.push({ path, size: undefined, named: true });
    else search.addNamed(path);
  }
  for (const link of search.links) search.addFound(link);
  const found = new Set(search.files.map(({ path }) => path));
  // SQLite's files beside a database are read with it.
  const files = search.files.filter(
    ({ path }) => !found.has(SQLITE_COMPANION.exec(path)?.[1] ?? ""),
  );
  for (const file of files) {
    // A database changes through its write-ahead log.
    const wal = (file.named || found.has(`${file.path}-wal`)) && statOf(`${file.path}-wal`);
    if (wal) file.stamp += ` ${stampOf(wal)}`;
  }
  return { files: files.sort((a, b) => (a.path < b.path ? -1 : 1)), others: search.others };
}

export const listFiles = (paths: readonly string[]): string[] =>
  findFiles(paths).files.map(({ path }) => path);
