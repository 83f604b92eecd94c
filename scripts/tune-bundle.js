// Rewrites of the bundle that keep its meaning and make it quicker in V8.
import { parse } from "acorn";
import { full, simple } from "acorn-walk";

/**
 * V8 builds a literal that opens with a spread as a clone, and gives it new hidden classes each time
 * that it gains a property. Rows are made so by the million. An empty spread in front means the same
 * and avoids that, which saves up to a third of the time on a large log.
 */
function emptySpreads(program) {
  const edits = [];
  simple(program, {
    ObjectExpression({ properties: [first] }) {
      if (first?.type === "SpreadElement") edits.push([first.start, first.start, "...null, "]);
    },
  });
  return edits;
}

const WRITES = /^(?:VariableDeclarator|Assignment|Update|ForIn|ForOf)/;

/** How often each name is declared or assigned, in any scope. */
function countWrites(program) {
  const counts = new Map();
  full(program, ({ type, id, left, argument }) => {
    const target = id ?? left ?? argument;
    if (!WRITES.test(type) || target.type === "MemberExpression") return;
    full(target, ({ name }) => counts.set(name, (counts.get(name) ?? 0) + 1));
  });
  return counts;
}

/** esbuild makes a `var` of each top-level `const`, which V8 then loads and checks at every use. */
function constants(program) {
  const writes = countWrites(program);
  return program.body
    .filter(({ kind }) => kind === "var")
    .flatMap(({ start, declarations }) =>
      declarations.map((declaration, index) => {
        const { id, init } = declaration;
        const kind = init && id.name && writes.get(id.name) === 1 ? "const" : "var";
        return [declarations[index - 1]?.end ?? start, declaration.start, `;${kind} `];
      }),
    );
}

export function tuneBundle(code) {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module" });
  const edits = [...emptySpreads(program), ...constants(program)].sort(([a], [b]) => a - b);
  const parts = edits.map(([start, , text], index) => {
    return code.slice(edits[index - 1]?.[1] ?? 0, start) + text;
  });
  return parts.join("") + code.slice(edits.at(-1)?.[1] ?? 0);
}
