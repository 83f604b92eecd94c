import { FREE_TEXT } from "../../builder/unread.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import type { JsonObject } from "../../input/json.ts";
import { groupBy } from "../../model/collections.ts";
import { named, says } from "../names.ts";
import { NO_VALUE } from "../unread/untaken.ts";
import { columnsOf, isOnly, isTypeLike, isUnder, listIn, presentIn } from "./columns.ts";
import type { Column, Profile, RecordShape } from "./profile.ts";

/** A record or an item, and the records and items that hold it, the nearest first. */
interface Sampled {
  value: unknown;
  holders: readonly unknown[];
  file: string;
  record: string;
}

type ShapeContext = Pick<RecordShape, "label" | "each" | "when" | "repeats"> & {
  lists: readonly (string | undefined)[];
};

const withoutPayloads = (columns: readonly Column[]) => {
  const payloads = [...named(columns, "arguments"), ...named(columns, "result")];
  return columns.filter((column) => !payloads.some((payload) => isUnder(column, payload)));
};

/** The column whose values name kinds of record. `surely` asks for more than a fitting name. */
function typeColumn(columns: readonly Column[], rows: number, surely: boolean) {
  const worded = withoutPayloads(columns).filter(
    (column) =>
      isOnly(column, "string") && presentIn(column).filter(isTypeLike).length > rows * 0.8,
  );
  const telling = (column: Column) =>
    [...new Set(presentIn(column).filter(isTypeLike))].filter((value) =>
      says(String(value), "tool", "model", "prompt", "call", "start", "end"),
    ).length;
  // Deep inside a record, a `type` that never changes is that of some setting.
  const isSetting = (column: Column, depth: number) =>
    column.path.split("[]").at(-1)?.split(".").filter(Boolean)[depth] !== undefined &&
    new Set(presentIn(column)).size === 1;
  const byName = named(worded, "type").filter((column) => !isSetting(column, 2));
  const tools = named(worded, "tool").filter(({ path }) => !/action$/i.test(path));
  const byValues = worded.filter(
    (column) =>
      !tools.includes(column) &&
      telling(column) > 1 &&
      column.values?.some((value) => /tool|llm|model/i.test(String(value))),
  );
  if (surely) return byName.find((column) => telling(column) > 1);
  const plain = byName.find((column) => !isSetting(column, 1));
  return byName.find(telling) ?? byValues[0] ?? plain;
}

/** Whether many of some lists begin with the whole of an earlier one. */
function isHistory(lists: readonly (readonly unknown[])[]): boolean {
  const wholes = new Set<number>();
  const longer = lists.filter((items) => {
    let [print, grew] = [0, false];
    for (const item of items) {
      grew ||= wholes.has(print);
      print = fingerprint([print, item]);
    }
    wholes.add(print);
    return grew;
  });
  return longer.length > lists.length / 3;
}

function shapesOf(rows: readonly Sampled[], within: ShapeContext, splits = 0): RecordShape[] {
  const { lists, ...told } = within;
  const columns = columnsOf(
    rows.map(({ value }) => value),
    within.each,
  );
  const type = splits < 2 ? typeColumn(columns, rows.length, splits > 0) : undefined;
  if (type) {
    const kindOf = (value: unknown) => (isTypeLike(value) ? value : FREE_TEXT);
    const kinds = type.samples.map((value) => (value === undefined ? null : kindOf(value)));
    return [...groupBy([...rows.entries()], ([index]) => kinds[index] ?? null)].flatMap(
      ([value, entries]) => {
        const own = entries.map(([, row]) => row);
        const label = splits > 0 ? `${within.label} ${value ?? ""}` : String(value ?? NO_VALUE);
        const when = { ...within.when, [type.path]: value };
        return shapesOf(own, { ...within, label, when }, splits + 1);
      },
    );
  }
  const outer = lists.flatMap((list, depth) =>
    columnsOf(
      rows.map(({ holders }) => holders[depth]),
      list,
    ),
  );
  // What a tool took or gave may hold anything, and none of it is an event.
  const ofTool = says(within.label, "tool") || named(columns, "tool").length > 0;
  const payloads = [...named(columns, "arguments"), ...(ofTool ? named(columns, "result") : [])];
  const inner = columns
    .filter((column) => !payloads.some((held) => held === column || isUnder(column, held)))
    .flatMap(({ path, samples }) => {
      const found = samples.map(listIn);
      const mark = found.find(Boolean)?.mark;
      if (mark === undefined || lists.length > 2) return [];
      const items = rows.flatMap((row, index) =>
        (found[index]?.items ?? []).map((value) => ({
          ...row,
          value,
          holders: [row.value, ...row.holders],
        })),
      );
      const label = path.split(".").at(-1) ?? "";
      return shapesOf(items, {
        ...within,
        label,
        each: path + mark,
        repeats:
          within.repeats ||
          (!says(label, "tool", "call") &&
            isHistory(found.flatMap((list) => (list ? [list.items] : [])))),
        lists: [within.each, ...lists],
      });
    });
  const origins = rows.map(({ file, record }) => (within.each ? record : file));
  return [{ ...told, columns, outer, origins }, ...inner];
}

/** What some records show of their log. */
export function profileOf(files: readonly JsonObject[][]): Profile {
  const rows = files.flatMap((records, file) =>
    records.map((value, at) => ({ value, holders: [], file: `${file}`, record: `${file} ${at}` })),
  );
  const shapes = shapesOf(rows, { label: "", when: {}, lists: [] });
  return { type: Object.keys(shapes[0]?.when ?? {})[0], shapes };
}
