import { named, says, snake } from "../names.ts";
import { presentIn } from "./columns.ts";
import { numberIn } from "./fields.ts";
import type { RecordShape } from "./profile.ts";
import { columnFor } from "./sessions.ts";
import { isOfTools } from "./tool-shapes.ts";

// A record with usage need not be one model call. It may add up those of a turn, a run or a day.

/** A count that rises by one numbers the calls. Any other tells how many a record adds up. */
function countsCalls(shape: RecordShape): boolean {
  const counts = (numberIn(shape, "callCount")?.samples ?? []).map(Number);
  return counts.some((count, row) => count > 1 && count !== Number(counts[row - 1]) + 1);
}

function isOfDays(shape: RecordShape): boolean {
  const time = columnFor(shape, "time");
  const days = time ? presentIn(time).map(String) : [];
  const models = named(shape.columns, "model")[0]?.samples;
  const isOneADay = new Set(days.map((day, row) => `${day} ${models?.[row]}`)).size === days.length;
  return days.length > 1 && isOneADay && days.every((day) => /^\d{4}-\d\d-\d\d$/.test(day));
}

/** As `turn.completed` and `result` do, and `step_finish` and `response` do not. */
const endsWork = ({ label }: RecordShape) =>
  says(label, "end") &&
  !says(label, "model", "tool") &&
  !/step|iteration|response|output|message|request|call/.test(snake(label));

/** A question with the results of its tools took more than one call to answer. */
const holdsExchange = (shape: RecordShape, shapes: readonly RecordShape[]) =>
  !shape.each &&
  !says(shape.label, "model") &&
  named(shape.columns, "query").length > 0 &&
  shapes.some(
    (inner) =>
      isOfTools(inner) &&
      named(inner.columns, "result").length > 0 &&
      shape.columns.some(({ path }) => inner.each === `${path}[]`),
  );

export const isRollUp = (shape: RecordShape, shapes: readonly RecordShape[]): boolean =>
  countsCalls(shape) || isOfDays(shape) || endsWork(shape) || holdsExchange(shape, shapes);
