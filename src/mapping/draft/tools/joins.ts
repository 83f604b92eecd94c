import { named, snake } from "../../names.ts";
import { isOnly, presentIn } from "../columns.ts";
import { fieldsIn } from "../fields.ts";
import type { Column, Shape } from "../profile.ts";
import { bySession, runOfCall } from "../sessions.ts";

/** The columns of a call and of a result that really pair them. With no samples, names must do. */
export function joinOf(call: Shape, result: Shape): [Column, Column] | undefined {
  const candidates = (shape: Shape) => {
    const columns = fieldsIn(shape).filter((column) => isOnly(column, "string", "number"));
    const idLike = columns.filter(({ path }) =>
      /(id|ref|key|corr\w*|for|_to|_of)$/.test(snake(path)),
    );
    const shared = [...named(columns, "session"), ...named(columns, "turn")];
    return [...new Set([...named(columns, "callId"), ...idLike])].filter(
      (id) => id === runOfCall(shape) || !shared.includes(id),
    );
  };
  const pairs = candidates(call).flatMap((a) =>
    candidates(result).map((b): [Column, Column] => [a, b]),
  );
  return pairs.find(([a, b]) => {
    if (a.samples.length === 0) return [a, b].every((id) => named([id], "callId").length > 0);
    const [asked, answered] = [new Set(presentIn(a).map(String)), presentIn(b).map(String)];
    // An id that many calls of a session share, such as a user's, pairs none of them.
    const distinct = bySession(call, a).flatMap((own) => [...new Set(own)]).length;
    const isOwn = named([a], "callId").length > 0 || distinct > a.samples.length * 0.8;
    const varies = isOwn && (asked.size > 1 || a.samples.length === 1);
    return varies && answered.filter((id) => asked.has(id)).length > b.samples.length / 2;
  });
}
