import { named, says } from "../../names.ts";
import { isOnly } from "../columns.ts";
import { type Entries, entryFor } from "../draft.ts";
import { contentOf, fieldsIn, nameIn, numberIn } from "../fields.ts";
import type { Shape } from "../profile.ts";
import { statusOf } from "../status.ts";

/** The fields that say how a call went. */
export function outcomeIn(shape: Shape, failuresStandApart: boolean): Entries {
  const columns = fieldsIn(shape);
  const status = statusOf(shape, failuresStandApart);
  const result = named(columns, "result").find(
    ({ path }) => !JSON.stringify(status?.value ?? "").includes(`"${path}"`),
  );
  const message = named(columns, "failure").find((column) => !isOnly(column, "boolean", "number"));
  const either = result && message && !result.always && { value: [result.path, message.path] };
  const [stderr] = /stdout$/i.test(result?.path ?? "") ? named(columns, "stderr") : [];
  const both =
    result && stderr && entryFor(result, { path: [result.path, stderr.path], join: true });
  return {
    status,
    exitCode: entryFor(numberIn(shape, "exitCode")),
    result:
      both || either || contentOf(result ?? (says(shape.label, "failure") ? message : undefined)),
    cut: entryFor(named(columns, "cut").find((column) => isOnly(column, "boolean"))),
    error: entryFor(nameIn(shape, "errorCode")),
    effectsSeen: entryFor(named(columns, "effectsSeen")[0]),
    spawned: entryFor(nameIn(shape, "child")),
  };
}
