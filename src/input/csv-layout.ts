import { parse } from "csv-parse/sync";

const DELIMITERS = [",", ";", "\t", "|"];
const ROWS_TO_SAMPLE = 50;

/** A header may leave a few columns unnamed; a title or a note leaves most of them empty. */
const LEAST_NAMED = 0.7;

export const CSV_OPTIONS = {
  bom: true,
  ltrim: true,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  skip_records_with_error: true,
};

export interface Layout {
  delimiter: string;
  /** How many rows that are not blank stand above the header. */
  above: number;
}

const filled = (row: readonly string[]) => row.filter((cell) => cell.trim() !== "").length;

/** The delimiter that splits the most rows as it splits their header, and where that header is. */
export function layoutOf(head: Uint8Array): Layout {
  const layouts = DELIMITERS.map((delimiter) => {
    const rows = parse(Buffer.from(head), {
      ...CSV_OPTIONS,
      delimiter,
      skip_records_with_empty_values: true,
      to: ROWS_TO_SAMPLE,
    });
    const widest = Math.max(2, ...rows.map(filled));
    const above = rows.findIndex((row) => filled(row) >= widest * LEAST_NAMED);
    const width = rows[above]?.length ?? 0;
    const score = rows.filter((row) => row.length === width).length * width;
    return { delimiter, above: Math.max(above, 0), score };
  });
  return layouts.reduce((best, layout) => (layout.score > best.score ? layout : best));
}
