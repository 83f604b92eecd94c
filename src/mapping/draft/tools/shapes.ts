import { named, says, snake } from "../../names.ts";
import { isOnly, isTypeLike, presentIn } from "../columns.ts";
import { fieldsIn } from "../fields.ts";
import type { Column, Shape } from "../profile.ts";

export const isTool = ({ label }: Shape) =>
  says(label, "tool") || /(^|_)(calls?|result)$/.test(snake(label));

export function toolColumn(shape: Shape): Column | undefined {
  const typed = ({ path }: Column) => (shape.when[path] ?? "*") !== "*";
  const columns = fieldsIn(shape).filter((column) => isOnly(column, "string") && !typed(column));
  const plain = columns.find(({ path }) => /(^|\.)name$/i.test(path));
  // Loggers note the function that wrote each line, and applications their users' actions.
  const isCall =
    isTool(shape) ||
    shape.label === "" ||
    (!says(shape.label, "model") &&
      (["arguments", "result"] as const).some((name) => named(shape.columns, name).length > 0));
  return (
    named(columns, "tool").find(({ path }) => isCall || /tool/i.test(path)) ??
    (isTool(shape) && !says(shape.label, "model") ? plain : undefined)
  );
}

/** An action such as `open a.py 12` is its tool and its arguments in one. */
export const isCommandLine = (tool: Column) =>
  /action$/i.test(tool.path) && presentIn(tool).some((value) => !isTypeLike(value));

/** A request's `tools` are those on offer, which nobody has called. */
const isOffer = ({ each, columns }: Shape) =>
  /(^|\.)(tools|functions)\[\]$/.test(each ?? "") && named(columns, "result").length === 0;

export const isOfTools = (shape: Shape) =>
  !says(shape.label, "approval", "partial", "child", "edit") &&
  !isOffer(shape) &&
  (toolColumn(shape) || (isTool(shape) && !says(shape.label, "model", "session")));
