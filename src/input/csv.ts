import { pipeline } from "node:stream/promises";
import { parse } from "csv-parse";
import { CSV_OPTIONS, layoutOf } from "./csv-layout.ts";
import type { Decoder, RecordSink } from "./decoder.ts";
import { setMember } from "./scan/scanner.ts";

const HEAD_BYTES = 65_536;

/** The label of a row that adds up the others. */
const SUM_ROW = /^((grand |sub)?totals?|sum):?\s*$/i;

/** The chunks as copies, the first of them long enough to show the table's layout. */
async function* withLongHead(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer, void> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes: Buffer = Buffer.concat(head ? [head, chunk] : [chunk]);
    head = head && bytes.length < HEAD_BYTES ? bytes : undefined;
    if (!head) yield bytes;
  }
  if (head) yield head;
}

const isBlank = (cell: string | undefined) => !cell || cell.trim() === "";

/** Turns the rows from the header on into records. An empty cell is a missing field. */
function rowReader(sink: RecordSink, above: number): (cells: string[], line: number) => void {
  let header: string[] | undefined;
  let skipped = 0;
  return (cells, line) => {
    if (cells.every(isBlank) || skipped++ < above) return;
    header ??= cells.map((cell) => cell.trim());
    const names = header;
    if (cells.every((cell, index) => cell.trim() === names[index])) return;
    if (SUM_ROW.test(cells[0] ?? "")) return;
    if (!cells.slice(names.length).every(isBlank)) return sink.damaged(line);
    const record = {};
    for (const [index, name] of names.entries()) {
      if (!isBlank(cells[index])) setMember(record, name, cells[index]);
    }
    sink.record(record, line);
  };
}

/** The parser counts a CRLF inside quotes as two lines. */
function crlfsIn(cells: readonly string[]): number {
  return cells.reduce(
    (sum, cell) => sum + (cell.includes("\r") ? cell.split("\r\n").length - 1 : 0),
    0,
  );
}

/** Reads CSV and TSV as programs and spreadsheets save them. */
export const csvDecoder: Decoder = {
  claims(head, file) {
    if (/\.[ct]sv(\.\w+)?$/i.test(file)) return true;
    if (/json|\.(md|ya?ml)$/i.test(file.slice(-12))) return false;
    return !/^\s*[[{]|\n\{"/.test(new TextDecoder().decode(head));
  },

  async read(chunks, sink) {
    const body = withLongHead(chunks);
    const { value: head = Buffer.alloc(0) } = await body.next();
    const { delimiter, above } = layoutOf(head.subarray(0, HEAD_BYTES));
    const readRow = rowReader(sink, above);
    let nextLine = 1;
    let overcounted = 0;
    const parser = parse({
      ...CSV_OPTIONS,
      delimiter,
      on_record(cells: string[], { lines }) {
        readRow(cells, nextLine);
        overcounted += crlfsIn(cells);
        nextLine = lines - overcounted + 1;
        return null;
      },
      on_skip(error) {
        if (error?.code === "CSV_QUOTE_NOT_CLOSED") sink.torn();
        sink.damaged(parser.info.lines - overcounted);
      },
    });
    parser.write(head);
    await pipeline(body, parser.resume());
  },
};
