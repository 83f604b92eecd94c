import { named, snake } from "../../names.ts";
import { isTypeLike, isUnder, presentIn } from "../columns.ts";
import type { DraftRule } from "../draft.ts";
import type { Shape } from "../profile.ts";
import { isCommandLine, toolColumn } from "./shapes.ts";

function suggestion(tool: string, shape: Shape): object {
  const name = snake(tool);
  if (/bash|shell|exec|run|command|terminal|python/.test(name)) return { does: "command" };
  if (/agent|spawn|delegate|task/.test(name)) return { does: "spawn" };
  if (/read|get|list|ls|search|find|grep|glob|open|view|fetch|lookup/.test(name))
    return { does: "read" };
  if (!/edit|write|save|patch|create|replace|insert|delete/.test(name)) return { does: "command" };
  const [args] = named(shape.columns, "arguments");
  const file = named(shape.columns, "file").find((column) => isUnder(column, args));
  return { does: "edit", path: file?.path.slice(`${args?.path}.`.length) };
}

/** The tools that the calls name, with what each name suggests. */
export function toolsOf(rules: readonly DraftRule[]): Map<string, object> {
  const tools = rules.flatMap(({ kind, shape }) => {
    const column = kind === "toolCall" && toolColumn(shape);
    if (!column) return [];
    const written = column.values ?? presentIn(column);
    const names = written.map((value) =>
      isCommandLine(column) ? `${value}`.trim().split(/\s/)[0] : value,
    );
    return names
      .filter(isTypeLike)
      .map((name) => [`${name}`, suggestion(`${name}`, shape)] as const);
  });
  return new Map(tools.sort(([a], [b]) => (a < b ? -1 : 1)));
}
