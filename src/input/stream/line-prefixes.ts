import { isObject, parseJson } from "../json.ts";
import { LONGEST_RECORD } from "../limits.ts";
import { asBuffer } from "../scan/bytes.ts";
import type { Stage, Stop } from "./stage.ts";

const COLOUR = String.raw`(?:\x1b\[[\d;]*m)?`;
/** `agent-1  | ` of `docker compose logs`, or `[pod/agent/app] ` of `kubectl logs --prefix`. */
const SOURCE = String.raw`${COLOUR}(?:[A-Za-z][\w.@-]* +\|${COLOUR}(?: |(?=\r?$))${COLOUR}|\[pod/\S+\] )`;
/** As `--timestamps` and most loggers write it, or as `journalctl` does. */
const TIME = String.raw`(?:\[?\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )\d\d:\d\d:\d\d\S* `;
/** What a logger puts between the time and a record, such as `INFO exporter: `. */
const LEVEL = String.raw`[^\s{}"][^{}"\t\n]{0,120}[ :](?=\{")`;
/** Python's default, such as `INFO:root:`. */
const PYTHON_LEVEL = String.raw`[A-Z]{4,8}:[\w.]+:(?=\{")`;

const PREFIX = new RegExp(`^(?:${SOURCE})?(?:(${TIME})(?:${LEVEL})?|${PYTHON_LEVEL})?`);
/** A whole record, the first line of an indented one, or one that runs past the bytes at hand. */
const START_OF_RECORD = /^\{\s*$|^\{".*\}\s*$|^\{".{1000}/s;
const DOCKER_TIME = /\.\d{9}Z $/;

/** How the first lines of a file stand: with records behind a prefix, mostly with a prefix, or bare. */
export function prefixesIn(head: Buffer): "before-records" | "on-most-lines" | undefined {
  if (head.toString("latin1", 0, 1) === "{") return undefined;
  const lines = head
    .toString()
    .replace(/^\ufeff/, "")
    .split(/\n+/);
  const rests = lines.flatMap((line) => {
    const rest = line.replace(PREFIX, "");
    return rest.length < line.length ? [rest] : [];
  });
  if (rests.some((rest) => START_OF_RECORD.test(rest))) return "before-records";
  return rests.length > lines.length / 2 ? "on-most-lines" : undefined;
}

function withoutPrefix(marked: string): string {
  const line = marked.replace(/^\xef\xbb\xbf/, "");
  const [prefix = "", time = ""] = PREFIX.exec(line) ?? [];
  const rest = line.slice(prefix.length);
  // Docker cuts a long line into parts of 16 KiB, and writes the line's time before each.
  return DOCKER_TIME.test(time) ? rest.replaceAll(time, "") : rest;
}

/** Gives what is left of each line, one character a byte. `isLast` comes with the end of the file. */
type Unwrap = (line: string, isLast: boolean) => string;

export const isDockerJson = (head: Buffer): boolean =>
  head.subarray(0, 64).includes('{"log":"') &&
  /^\ufeff?\s*\{"log":".*","stream":"std(?:out|err)"/.test(head.toString());

/** Docker's json-file driver wraps each line in an object, and a long one in several. */
export function dockerUnwrapper(): Unwrap {
  const unended = new Map<unknown, string>();
  return (line, isLast) => {
    const entry = parseJson(Buffer.from(line, "latin1").toString().trim());
    const rest = isLast ? [...unended.values()].filter(Boolean).join("\n") : "";
    if (!isObject(entry) || typeof entry.log !== "string") return rest + line;
    const text = (unended.get(entry.stream) ?? "") + Buffer.from(entry.log).toString("latin1");
    const isOver = isLast || text.endsWith("\n") || text.length > LONGEST_RECORD;
    unended.set(entry.stream, isOver ? "" : text);
    return isOver ? withoutPrefix(text.replace(/\n$/, "")) : "";
  };
}

/** Takes off what a container runtime or a logger put before each line. Line numbers stay. */
export class PrefixRemover implements Stage {
  readonly #next: Stage;
  readonly #unwrap: Unwrap;
  /** The start of a line that has not ended yet, one character a byte. */
  #held = "";

  constructor(next: Stage, unwrap: Unwrap = withoutPrefix) {
    this.#next = next;
    this.#unwrap = unwrap;
  }

  write(bytes: Uint8Array): Promise<void> | void {
    const lines = asBuffer(bytes).toString("latin1").split("\n");
    lines[0] = this.#held + lines[0];
    // The next stage refuses a line that is too long.
    const isEndless = lines[0].length > LONGEST_RECORD;
    this.#held = isEndless ? "" : (lines.splice(-1, 1, "")[0] ?? "");
    return this.#passOn(lines);
  }

  async stop(stop: Stop): Promise<void> {
    if (stop.final) await this.#passOn([this.#held], true);
    await this.#next.stop(stop);
  }

  #passOn(lines: readonly string[], isLast = false): Promise<void> | void {
    const text = lines.map((line) => this.#unwrap(line, isLast)).join("\n");
    return this.#next.write(Buffer.from(text, "latin1"));
  }
}
