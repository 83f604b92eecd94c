import type { RecordSink } from "../decoder.ts";
import { isObject, type JsonObject } from "../json.ts";
import { LONGEST_SEARCH, notFoundWithin, tooDeep } from "../limits.ts";
import { CLOSE_ARRAY, COMMA, NEWLINE, OPEN_ARRAY, OPEN_OBJECT, Window } from "../scan/bytes.ts";
import { Scanner } from "../scan/scanner.ts";
import { FieldSelection } from "../scan/selection.ts";
import { INCOMPLETE, MALFORMED, ScanError, TOO_DEEP } from "../scan/walker.ts";
import { GiveUp, type Stop, Unseen } from "./stage.ts";

const JSON_NAME = /\.(?:nd)?jsonl?(?:\.\w+)?$/i;
const BYTE_ORDER_MARK = "\xef\xbb\xbf";
const ARRAY_OF_RECORDS = /\[\s*(?:[{\]]|$)/y;
const AFTER_RECORD = /[ \t\r]*(?:[\n{[\xef]|$)/y;
const AFTER_ITEM = /[ \t\r]*(?:[\n,\]]|$)/y;
/** What is left of a broken record has braces, members or binary junk; a title has none. */
const SIGN_OF_A_RECORD = /[{}]|":|[^\t\r -\xff]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a logger's colours are no damage
const COLOURS = /\x1b\[[\d;]*m/g;
/** As around a log that was copied from a ticket. */
const CODE_FENCE = /^```\w*\s*$/;
/** In the search for a known record, one record counts for no more, so a few large ones do not end it. */
const MOST_BYTES_A_RECORD = LONGEST_SEARCH / 100;
/**
 * These look ahead from a given position: for a later line that is not empty, and for one that
 * opens a record.
 */
const LATER_LINE = /[^\n]*\n\s*\S/y;
const LATER_RECORD = /\n\{"/g;

function matches(pattern: RegExp, { text }: Window, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/**
 * Finds the records in JSON text: objects one after another, on any number of lines each, bare or in
 * arrays. After damage it resumes at the next line that can begin a record.
 */
export class Framer {
  /** The line of the first byte that is not yet used. */
  line: number;
  readonly #sink: RecordSink;
  readonly #file: string;
  #inArray = false;
  /** The records stand among other output, so a line of plain text is no damage. */
  readonly #amongText: boolean;
  #hasRecords: boolean;
  #firstBadRecord: number | undefined;
  #bytesSearched = 0;
  #inBadLine = false;
  /** After damage: its column. Lines that are indented further are the rest of that record. */
  #damageColumn: number | undefined;
  /** Where the current line began, which is negative if that was in an earlier window. */
  #startOfLine = 0;
  #corrupt = false;
  #window = new Window(Buffer.alloc(0));
  #startOfRecord = 0;

  constructor(sink: RecordSink, file: string, firstLine: number, amongText: boolean) {
    this.#sink = sink;
    this.#file = file;
    this.line = firstLine;
    this.#amongText = amongText;
    this.#hasRecords = firstLine > 1;
  }

  /** Returns how many bytes it used. The rest must come again, with whatever follows. */
  frame(bytes: Buffer, stop: Stop | undefined): number {
    const used = bytes.length > 0 ? this.#frame(new Window(bytes), stop) : 0;
    const newline = used > 0 ? bytes.lastIndexOf(NEWLINE, used - 1) : -1;
    this.#startOfLine = (newline < 0 ? this.#startOfLine : newline + 1) - used;
    if (stop?.flaw === "corrupt") {
      if (!this.#corrupt) this.#sink.damaged(this.line);
      this.#corrupt = true;
    } else if (stop && !stop.midFile) {
      if (used < bytes.length || this.#inArray || stop.flaw) this.#sink.torn();
      else this.#sink.mended?.();
    }
    if (stop?.final && !stop.flaw && !stop.midFile && !this.#hasRecords)
      this.#explain(used < bytes.length);
    return used;
  }

  /** Says why a file that should be JSON gave no record. */
  #explain(isOpen: boolean): void {
    const line = this.#firstBadRecord;
    if (!this.#sink.named && !JSON_NAME.test(this.#file)) return;
    if (line !== undefined) throw new GiveUp(`the JSON that begins on line ${line} is not valid`);
    if (isOpen) throw new Unseen("its JSON is cut short");
  }

  whole(): JsonObject {
    const scanner = new Scanner(this.#window, this.line);
    scanner.moveTo(this.#startOfRecord, this.line);
    return scanner.take(this.#startOfRecord, FieldSelection.LAZILY) as JsonObject;
  }

  #frame(window: Window, stop: Stop | undefined): number {
    const scanner = new Scanner(window, this.line);
    let at = this.#inBadLine ? this.#skipLine(window, 0) : 0;
    for (;;) {
      if (this.#bytesSearched > LONGEST_SEARCH) this.#limitSearch(window);
      at = scanner.skipSpace(at);
      this.line = scanner.line;
      if (at === window.bytes.length) return at;
      const next = this.#step(scanner, at, stop);
      if (next === at) return at;
      at = next;
    }
  }

  #limitSearch({ text }: Window): void {
    const limit = this.#sink.searchLimit ?? (this.#hasRecords ? Infinity : LONGEST_SEARCH);
    if (this.#bytesSearched <= limit) return;
    const isBinary = !this.#hasRecords && text.includes("\0");
    throw new GiveUp(isBinary ? undefined : notFoundWithin(limit));
  }

  /** Takes whatever stands at `at` and returns its end, or `at` if that has not come yet. */
  #step(scanner: Scanner, at: number, stop: Stop | undefined): number {
    const { window } = scanner;
    const byte = window.bytes[at];
    if (this.#damageColumn !== undefined) {
      const column = this.#columnOf(window, at);
      const closes = window.text[at] === "}" && column === this.#damageColumn;
      if (column > this.#damageColumn || closes) return this.#skipLine(window, at);
    }
    if (byte === OPEN_OBJECT) return this.#record(scanner, at, stop);
    if (this.#inArray && (byte === COMMA || byte === CLOSE_ARRAY)) {
      this.#inArray = byte === COMMA;
      return at + 1;
    }
    if (byte === OPEN_ARRAY && matches(ARRAY_OF_RECORDS, window, at)) {
      if (!/[{\]]/.test(window.text[ARRAY_OF_RECORDS.lastIndex - 1] ?? "")) return at;
      this.#inArray = true;
      return at + 1;
    }
    if (window.text.startsWith(BYTE_ORDER_MARK, at)) return at + BYTE_ORDER_MARK.length;
    if (BYTE_ORDER_MARK.startsWith(window.text.slice(at))) return at;
    return this.#inArray ? this.#record(scanner, at, stop) : this.#stray(window, at, stop);
  }

  #record(scanner: Scanner, at: number, stop: Stop | undefined): number {
    const { window } = scanner;
    let value: unknown;
    try {
      value = scanner.take(at, this.#sink.selection ?? FieldSelection.EVERYTHING);
      if (scanner.end === window.bytes.length && !stop) throw INCOMPLETE;
      const follows = this.#inArray ? AFTER_ITEM : AFTER_RECORD;
      if (window.bytes[scanner.end] !== NEWLINE && !matches(follows, window, scanner.end)) {
        throw MALFORMED;
      }
    } catch (error) {
      if (!(error instanceof ScanError)) throw error;
      if (error === TOO_DEEP) throw tooDeep(this.#file, this.line);
      const mayGoOn = () => !stop?.final || (!stop.midFile && isCutShort(window, at));
      if (error === INCOMPLETE && mayGoOn()) return at;
      scanner.moveTo(at, this.line);
      this.#firstBadRecord ??= this.line;
      return this.#damaged(window, at);
    }
    this.#damageColumn = undefined;
    this.#hasRecords = true;
    this.#bytesSearched += Math.min(scanner.end - at, MOST_BYTES_A_RECORD);
    this.#window = window;
    this.#startOfRecord = at;
    if (isObject(value)) this.#sink.record(value, this.line, this);
    else this.#sink.damaged(this.line);
    return scanner.end;
  }

  #stray(window: Window, at: number, stop: Stop | undefined): number {
    const end = window.endOfLine(at);
    const line = window.text.slice(at, end);
    const mayBeText = this.#amongText || !this.#hasRecords || CODE_FENCE.test(line);
    if (!mayBeText || SIGN_OF_A_RECORD.test(line.replace(COLOURS, ""))) {
      return this.#damaged(window, at);
    }
    const undecided = end === window.text.length && !stop?.final && end - at <= LONGEST_SEARCH;
    return undecided ? at : this.#skipLine(window, at);
  }

  #damaged(window: Window, at: number): number {
    this.#sink.damaged(this.line);
    this.#damageColumn = this.#columnOf(window, at);
    return this.#skipLine(window, at);
  }

  #skipLine(window: Window, at: number): number {
    const end = window.endOfLine(at);
    this.#inBadLine = end === window.text.length;
    this.#bytesSearched += end - at + 1;
    return end;
  }

  #columnOf({ text }: Window, at: number): number {
    const newline = text.lastIndexOf("\n", at);
    return at - (newline < 0 ? this.#startOfLine : newline + 1);
  }
}

/** Whether a record that the file's end left open is its last, as against a damaged line. */
function isCutShort(window: Window, at: number): boolean {
  if (!matches(LATER_LINE, window, at)) return window.endOfLine(at) === window.text.length;
  return !matches(LATER_RECORD, window, at);
}
