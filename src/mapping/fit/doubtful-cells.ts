import type { Note, Output } from "../../formats/format.ts";
import type { Hole } from "../../model/cell.ts";
import type { EventKind, FieldName } from "../language.ts";
import { nameOf } from "../mapping.ts";
import { RENAMED_FIX } from "./doubts.ts";
import { sight } from "./sights.ts";
import type { Silence } from "./silences.ts";

// A field that a record seems to give under another name puts only its own cells in doubt.

type Table = "toolCalls" | "toolResults" | "approvals" | "modelCalls";

export interface Cells {
  table: Table;
  columns: readonly string[];
}

/** Cells of one row that hold only if some record of the log has the field's own path. */
export interface DoubtfulCells extends Cells {
  session: string;
  key: string;
  part: string;
}

type Columns = Partial<Record<FieldName, readonly string[]>>;

const OF_OUTCOME: Columns = {
  status: ["status"],
  exitCode: ["exitCode"],
  cut: ["result"],
};

const CELLS: Partial<Record<EventKind, [Table, Columns]>> = {
  toolCall: ["toolCalls", OF_OUTCOME],
  toolResult: ["toolResults", OF_OUTCOME],
  approval: ["approvals", { decision: ["decision"] }],
  modelCall: [
    "modelCalls",
    {
      status: ["outcome"],
      input: ["input"],
      output: ["output"],
      cacheRead: ["cacheRead", "input"],
      cacheWrite: ["cacheWrite", "input"],
      reasoning: ["reasoning", "output"],
      cost: ["cost"],
    },
  ],
};

/** With no cells, the field decides which rows there are, and the doubt is a loss. */
export function cellsOf({ rule, field }: Silence): Cells | undefined {
  const [table, columns] = CELLS[rule.kind] ?? [];
  if (!table || !field || !columns?.[field]) return undefined;
  const { values = {}, otherwise, absent } = rule.fields[field] ?? {};
  const mayBePending = [...Object.values(values), otherwise, absent].includes("pending");
  return mayBePending ? undefined : { table, columns: columns[field] };
}

const DOUBTS = "doubts";

export function noteDoubt(
  out: Output<DoubtfulCells>,
  silence: Silence,
  session: string,
  key: string,
): void {
  const [cells, part] = [cellsOf(silence), nameOf(silence)];
  if (cells) out.note(DOUBTS, `${part} ${session} ${key}`, { ...cells, session, key, part });
}

/** Only a contradiction takes the place of a value that a row already has. */
const SAID_OTHERWISE: Hole = {
  cause: "contradictory",
  detail: "the record has a key that the mapping does not read, and that may say otherwise",
  fix: RENAMED_FIX,
};

export function resolveDoubts(
  notes: readonly Note<DoubtfulCells>[],
  out: Output<never>,
  seen: ReadonlySet<string>,
): void {
  for (const note of notes) {
    const { table, columns, session, key, part } = note.value;
    if (seen.has(sight("used", part))) continue;
    out.cite(note);
    out.add(table, session, key, Object.fromEntries(columns.map((one) => [one, SAID_OTHERWISE])));
  }
}
