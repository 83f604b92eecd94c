import { groupBy } from "../../model/collections.ts";
import { type Name, named, says, snake } from "../names.ts";
import { readTime } from "../spellings.ts";
import { isOnly, presentIn } from "./columns.ts";
import { type DraftEntries, type DraftEntry, entryFor } from "./draft.ts";
import { envelopeOf } from "./fields.ts";
import type { Column, RecordShape } from "./profile.ts";

const LONGEST_ID = 100;

/** Lists that belong to one request or one response. */
const PART_OF_CALL = /(^|_)(request|response|choices|candidates|content|input|output|tags)(_|$)/;

/** The columns of a shape, and of what holds it, that are named so and can hold an id or a time. */
const scalarsFor = (shape: RecordShape, name: Name): Column[] =>
  named(
    [...envelopeOf(shape), ...shape.outer].filter((column) => isOnly(column, "string", "number")),
    name,
  );

const listsAround = ({ path }: Column) => path.split("[").length;

/** Whether a column's values can be times. Names such as `start` and `t` stand for much else. */
const holdsTimes = (column: Column) =>
  column.samples.length === 0 ||
  presentIn(column)
    .slice(0, 20)
    .some(
      (value) => (readTime(value, { dates: "day-first" }) ?? readTime(value, {})) !== undefined,
    );

/** The likeliest of those: the shape's own, then those of what holds it, the nearest first. */
export function columnFor(shape: RecordShape, name: Name): Column | undefined {
  const columns = scalarsFor(shape, name).filter((column) => name !== "time" || holdsTimes(column));
  const rank = (column: Column) =>
    listsAround(column) * 2 + Number(name === "time" && column.always);
  return columns.sort((a, b) => rank(b) - rank(a))[0];
}

export const samplesFor = (shapes: readonly RecordShape[], name: Name): unknown[] =>
  shapes.flatMap((shape) => columnFor(shape, name) ?? []).flatMap(presentIn);

function sessionColumns(shape: RecordShape): Column[] {
  const others = [...scalarsFor(shape, "parent"), ...scalarsFor(shape, "child")];
  // In a tracer's export of runs, as LangSmith's, `session_id` is the whole project.
  const isProject = ({ path }: Column) =>
    path === "session_id" && shape.when.run_type !== undefined;
  // An evaluation runs each task several times.
  const isRetried = ({ path }: Column) => /task/i.test(path) && columnFor(shape, "trial");
  return scalarsFor(shape, "session").filter(
    (column) =>
      !others.includes(column) &&
      !isProject(column) &&
      !isRetried(column) &&
      presentIn(column).every((id) => `${id}`.length <= LONGEST_ID),
  );
}

/** The values of a column in each session, in the order of the log. */
export function bySession(shape: RecordShape, column: Column): unknown[][] {
  const [session] = sessionColumns(shape);
  const rows = [...column.samples.keys()].filter((row) => column.samples[row] !== undefined);
  const groups = groupBy(rows, (row) => `${session?.samples[row] ?? shape.origins?.[row]}`);
  return [...groups.values()].map((own) => own.map((row) => column.samples[row]));
}

/** How many of the steps from one value of a session to its next go down, and how many there are. */
export function fallsIn(series: readonly number[][]): { falls: number; steps: number } {
  const steps = series.flatMap((own) => own.slice(1).map((value, at) => value < (own[at] ?? 0)));
  return { falls: steps.filter(Boolean).length, steps: steps.length };
}

/** A tracer gives each call a "run" of its own, under a parent run. Such an id is no session's. */
export function runOfCall(shape: RecordShape): Column | undefined {
  const run = sessionColumns(shape).find(({ path }) => /(^|_)run_id$/.test(snake(path)));
  const parent = columnFor(shape, "parent");
  const ids = run ? presentIn(run) : [];
  const isOwn = ids.length > 1 && new Set(ids).size === ids.length;
  return isOwn && parent?.always && says(shape.label, "tool", "model") ? run : undefined;
}

type Finder = (shape: RecordShape) => Column | undefined;

const finderOf =
  (name: Name): Finder =>
  (shape) =>
    columnFor(shape, name);

const columnsBy = (shapes: readonly RecordShape[], find: Finder) =>
  shapes.flatMap((shape) => find(shape) ?? []);

/** Whether some record's parent is what another has in a column, and not what it has there itself. */
function holdsParents(shapes: readonly RecordShape[], find: Finder): boolean {
  const ids = new Set(columnsBy(shapes, find).flatMap(presentIn));
  return shapes.some((shape) => {
    const own = find(shape)?.samples;
    return columnFor(shape, "parent")?.samples.some((id, row) => ids.has(id) && id !== own?.[row]);
  });
}

/** Whether each agent's id appears in one session only, so that it can serve as a session's id. */
function agentsStayPut(shape: RecordShape): boolean {
  const agent = columnFor(shape, "agent");
  const ids = agent ? bySession(shape, agent).flatMap((own) => [...new Set(own)]) : [];
  return new Set(ids).size === ids.length;
}

/** A team's own word for a session, such as `ticket_id`: an id that every record has, and shares. */
function sessionGuess(shapes: readonly RecordShape[]): DraftEntry | undefined {
  const ids = shapes
    .flatMap(envelopeOf)
    .filter(({ path, always }) => always && snake(path).endsWith("_id"));
  const [best] = [...groupBy(ids, ({ path }) => path)]
    .filter(([, columns]) => columns.length === shapes.length)
    .map(([path, columns]) => ({ path, values: columns.flatMap(presentIn) }))
    .map(({ path, values }) => ({ path, records: values.length, groups: new Set(values).size }))
    .filter(({ records, groups }) => groups > 1 && groups * 2 < records)
    .sort((a, b) => b.groups - a.groups);
  return best && { value: best.path, doubt: "is this a session's id? if none is, a file is one" };
}

/** Which column names the session in each shape of a log, and which its parent. */
export function sessionFinder(shapes: readonly RecordShape[]) {
  const runs = new Set(columnsBy(shapes, runOfCall).map(({ path }) => path));
  // An id that only some records of one type have is that of something they worked on.
  const isStray = (shape: RecordShape, { path, always, samples }: Column) =>
    !always &&
    samples.length > 0 &&
    shape.label !== "" &&
    shapes.length > 1 &&
    !shapes.some((other) => other !== shape && other.columns.some((one) => one.path === path));
  const byName: Finder = (shape) =>
    sessionColumns(shape).find(
      (column) => !runs.has(column.path) && !isStray(shape.whole ?? shape, column),
    );
  const ofAgents = !holdsParents(shapes, byName) && holdsParents(shapes, finderOf("agent"));
  const sessionOf = ofAgents && shapes.every(agentsStayPut) ? finderOf("agent") : byName;
  const joins = holdsParents(shapes, sessionOf);
  const ofOthers = runs.size > 0 || ofAgents || holdsParents(shapes, finderOf("id"));

  const guess = shapes.some(sessionOf) ? undefined : sessionGuess(shapes);

  const linksOf = (shape: RecordShape): DraftEntries => {
    const parent = columnFor(shape, "parent");
    const sure = joins || (!ofOthers && !/parent.?(id)?$/i.test(parent?.path ?? ""));
    return {
      session: entryFor(sessionOf(shape)) ?? guess,
      parent: parent && { value: parent.path, doubt: sure ? undefined : "is this a session's id?" },
    };
  };
  return { sessionOf, linksOf };
}

/** Whether each record of a shape is a whole session, which holds its steps in a list. */
export function isDocument(shape: RecordShape, shapes: readonly RecordShape[]): boolean {
  const [session] = sessionColumns(shape);
  const ids = session ? presentIn(session) : [];
  const lists = shapes.flatMap(({ each }) => each?.split("[")[0] ?? []);
  const isOnlyKind = shapes.every((other) => other === shape || other.each);
  const isStep = says(shape.label, "model", "tool", "prompt", "turn");
  return (
    (shape.label === "" || (isOnlyKind && !isStep)) &&
    new Set(ids).size === ids.length &&
    !shapes.some(({ repeats }) => repeats) &&
    lists.some((list) => !says(list, "tool", "call") && !PART_OF_CALL.test(snake(list)))
  );
}
