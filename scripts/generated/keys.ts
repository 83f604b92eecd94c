import * as z from "zod";
import { questionSchema } from "../../src/catalog/question-schema.ts";
import { settingsSchema } from "../../src/config/settings-schema.ts";
import { mappingSchema } from "../../src/mapping/file/schema.ts";
import { code, codes, page, table } from "./markdown.ts";

const jsonOf = (schema) => z.toJSONSchema(schema, { io: "input" });

/** A mapping's fields share their forms by `$ref`. */
const MAPPING = jsonOf(mappingSchema);
const resolved = (node) => ({ ...MAPPING.$defs[node.$ref?.split("/").at(-1)], ...node });

/** The keys of a node, or of the alternative of it that is an object. */
const keysOf = (node) =>
  [node, ...(resolved(node).anyOf ?? [])].map(resolved).find((one) => one.properties)?.properties;

function meaningOf(node) {
  const words = node.enum ?? keysOf(node)?.value?.enum;
  return node.description + (words ? ` One of ${codes(words)}.` : "");
}

const keyTable = (keys, without = []) =>
  table(
    ["Key", "Meaning"],
    Object.entries(keys)
      .filter(([key]) => !["version", ...without].includes(key))
      .map(([key, node]) => [code(key), meaningOf(node)]),
  );

function settingsSections() {
  const keys = keysOf(jsonOf(settingsSchema));
  return [
    "## Settings",
    "For [`answerable.yaml`](../settings.md).",
    keyTable(keys),
    "### A tool",
    keyTable(keysOf(keys.tools.additionalProperties)),
    "### `probe`",
    keyTable(keysOf(keys.probe)),
  ];
}

/** Events whose fields another event has too. */
const PART_OF = { toolResult: "toolCall", total: "modelCall" };

function mappingSections() {
  const keys = keysOf(MAPPING);
  const common = keysOf(keys.common);
  const shared = ["when", "each", ...Object.keys(common)];
  const events = Object.entries(keysOf(keys.events)).map(([kind, rule]) => [kind, keysOf(rule)]);
  const isPlain = ([, fields]) => Object.keys(fields).length === shared.length;
  const fieldsOf = (kind, fields) =>
    PART_OF[kind]
      ? `${codes(Object.keys(fields).filter((key) => !shared.includes(key)))}: as in ${code(PART_OF[kind])}.`
      : keyTable(fields, shared);
  const forms = Object.entries(MAPPING.$defs).filter(([name]) => name.endsWith("Field"));
  return [
    "## Mappings",
    "For [a log in your own format](../mappings.md). A mapping begins with `version: 1`.",
    keyTable(keys),
    "### Fields of any event",
    `These stand in a rule or under \`common\`. The events ${codes(events.filter(isPlain).map(([kind]) => kind))} have no others.`,
    keyTable(common),
    events
      .filter((event) => !isPlain(event))
      .flatMap(([kind, fields]) => [`### The event ${code(kind)}`, fieldsOf(kind, fields)]),
    "### The long form of a field",
    // The first form, that of a name, takes any value, and so has the last word.
    keyTable(Object.assign({}, ...[...forms, forms[0]].map(([, form]) => keysOf(form)))),
  ];
}

function questionSections() {
  const keys = keysOf(jsonOf(questionSchema));
  const example = keysOf(keys.examples.items);
  return [
    "## Questions",
    "For [a question of your own](../questions.md).",
    keyTable(keys),
    "### A query",
    keyTable(keysOf(keys.answer)),
    "### An example",
    keyTable(example),
    "### An example's events",
    "Each also takes a `session`, which is `main` by default.",
    table(
      ["Event", "Takes", "Meaning"],
      Object.entries(keysOf(example.log.items)).map(([name, event]) => [
        code(name),
        codes(Object.keys(keysOf(event)).filter((key) => key !== "session")),
        event.description ?? "",
      ]),
    ),
  ];
}

export const keysPage = () =>
  page(
    "Keys",
    "Look up a key of the YAML files that you write. [The JSON Schemas](../../schemas) give your editor the same descriptions.",
    settingsSections(),
    mappingSections(),
    questionSections(),
  );
