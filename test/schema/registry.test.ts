import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { checkSchema } from "../../src/gate/schema-gate.ts";
import { auditEventSchema } from "../../src/schema/audit-event-schema.ts";
import { kindOfFile } from "../../src/schema/schema-file.ts";
import { byId } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";
import { messagesOf } from "./support.ts";

const [NAME, RESULT] = ["gen_ai.tool.name", "gen_ai.tool.call.result"];
const ON_FAILURE = { conditionally_required: "If the operation ended in an error." };
const LEVELS = { [NAME]: "required", [RESULT]: "opt_in", "error.type": ON_FAILURE };

const refs = (levels, key = "ref") =>
  Object.entries(levels).map(([name, level]) => ({ [key]: name, requirement_level: level }));
const span = (id, levels, more = {}) => ({ id, type: "span", attributes: refs(levels), ...more });
const groups = (...all) => stringify({ groups: all });

async function audit(files, name = "") {
  const found = (await auditEventSchema(join(folderWith(files), name))).audit;
  const promises = Object.fromEntries(found.evidence.map(({ id, promise }) => [id, promise]));
  return { ...found, asked: byId(found), promises };
}

const SYNTAXES = {
  groups: {
    groups: [
      { id: "shared", type: "attribute_group", attributes: refs(LEVELS) },
      { id: "span.shop.tool", extends: "shared", attributes: [{ ref: NAME }] },
    ],
  },
  definition: {
    file_format: "definition/2",
    attribute_groups: [{ id: "shared", attributes: refs({ ...LEVELS, [NAME]: "opt_in" }) }],
    spans: [
      { type: "shop.tool", attributes: [...refs({ [NAME]: "required" }), { ref_group: "shared" }] },
    ],
  },
  resolved: {
    file_format: "resolved/2.0",
    attribute_catalog: Object.keys(LEVELS).map((key) => ({ key, type: "string" })),
    registry: {
      spans: [
        {
          type: "shop.tool",
          attributes: Object.values(LEVELS).map((level, base) => ({
            base,
            requirement_level: level,
          })),
        },
      ],
    },
  },
  materialized: {
    schema_url: "https://example.com/1.0.0",
    registry: { spans: [{ type: "shop.tool", attributes: refs(LEVELS, "key") }] },
  },
};

test.each(Object.entries(SYNTAXES))("the %s syntax gives its levels", async (_, registry) => {
  const files = { "a/spans.yaml": stringify(registry), "one.json": JSON.stringify(registry) };
  for (const name of ["a", "a/spans.yaml", "one.json"]) {
    expect(kindOfFile(join(folderWith(files), name))).toBe("schema");
    expect((await audit(files, name)).promises).toMatchObject({
      "tool-name": "guaranteed",
      "tool-status": "guaranteed",
      "tool-result": "possible",
      "tool-arguments": "absent",
    });
  }
});

test.each([
  ["recommended", "possible"],
  [{ recommended: "if the call failed" }, "possible"],
  [{ conditionally_required: "if the error is available" }, "possible"],
  [{ conditionally_required: "if the error is a timeout" }, "possible"],
  [ON_FAILURE, "guaranteed"],
])("an error.type that is %j makes the status %s", async (level, promise) => {
  const files = { "a.yaml": groups(span("shop.tool", { ...LEVELS, "error.type": level })) };
  expect((await audit(files)).promises["tool-status"]).toBe(promise);
});

test.each([
  [undefined, "possible"],
  [{ answerable: { absentIfNone: true } }, "guaranteed"],
])("an exit code on a condition, annotated %j, is %s", async (annotations, promise) => {
  const requirement_level = { conditionally_required: "if the command ran for over a minute" };
  const attributes = [
    ...refs(LEVELS),
    { ref: "process.exit.code", requirement_level, annotations },
  ];
  const { promises } = await audit({ "a.yaml": groups(span("shop.tool", {}, { attributes })) });
  expect(promises["exit-code"]).toBe(promise);
});

test("a gap names the weakest span, and cites the line that sets the level", async () => {
  const { asked } = await audit({
    "base.yaml": `groups:\n  - id: base\n    type: attribute_group\n    attributes:\n      - { ref: ${NAME}, requirement_level: required }\n      - { ref: ${RESULT}, requirement_level: opt_in }\n`,
    "spans.yaml": groups(
      span("shop.local", { [RESULT]: "required" }, { extends: "base" }),
      span("shop.remote", { [RESULT]: undefined }, { extends: "base" }),
    ),
  });
  const gap = asked["tool-results"].missing.find(({ fields }) => fields[0] === RESULT);
  expect(gap.message).toBe(`${RESULT} is opt_in in shop.remote`);
  expect(gap.citations).toEqual([{ file: expect.stringMatching(/base\.yaml$/), line: 6 }]);
});

test.each([
  ["1.41.0", "guaranteed"],
  ["1.37.0", "possible"],
])("the GenAI conventions of %s need no files", async (release, promise) => {
  const { promises } = await audit({
    "manifest.yaml": `dependencies:\n  - schema_url: https://opentelemetry.io/schemas/${release}\n`,
    "spans.yaml": stringify({
      file_format: "definition/2",
      imports: { spans: ["gen_ai.*"] },
      span_refinements: [
        {
          id: "shop.tool",
          ref: "gen_ai.execute_tool.internal",
          attributes: refs({ [RESULT]: "required" }),
        },
      ],
    }),
  });
  expect(promises).toMatchObject({
    "tool-name": promise,
    "tool-result": "guaranteed",
    "input-tokens": "possible",
    "parent-link": "guaranteed",
  });
});

test("a local dependency is built on, and its own spans are not the registry's", async () => {
  const files = {
    "own/manifest.yaml": "dependencies:\n  - registry_path: ../base\n",
    "own/spans.yaml": groups(span("shop.tool", { [RESULT]: "required" }, { extends: "base.tool" })),
    "base/spans.yaml": groups(span("base.tool", LEVELS)),
  };
  expect((await audit(files, "own")).promises["tool-result"]).toBe("guaranteed");
});

test("attributes and events that the OTLP reader would pass over are no evidence", async () => {
  const decision = {
    id: "shop.decision",
    type: { members: [{ value: "allowed" }, { value: "denied" }] },
  };
  const { promises, asked } = await audit({
    "a.yaml": groups(
      span("shop.call", { ...LEVELS, "shop.tool.arguments": "required" }),
      span("shop.model", { "gen_ai.request.model": "required", "shop.cost_usd": "required" }),
      {
        id: "event.a",
        type: "event",
        name: "shop.approval",
        attributes: [{ ...decision, requirement_level: "required" }],
      },
      { id: "event.b", type: "event", name: "browser.session.end" },
    ),
  });
  for (const id of ["tool-arguments", "cost", "approval-decision", "shutdown-marker"]) {
    expect([id, promises[id]]).toEqual([id, "absent"]);
  }
  expect(asked["tool-calls"].verdict).toBe("answered");
  expect(messagesOf(asked["repeated-calls"]).join()).toContain("gen_ai.tool.call.arguments");
});

test("another convention's attributes count on a span that says it follows them", async () => {
  const own = { "tool.name": "required", "input.value": "required" };
  const promised = async (levels) =>
    (await audit({ "a.yaml": groups(span("shop.tool", levels)) })).promises;
  expect((await promised(own))["tool-arguments"]).toBe("absent");
  expect(
    (await promised({ ...own, "openinference.span.kind": "required" }))["tool-arguments"],
  ).toBe("guaranteed");
});

test("a registry of events is read with the fields of their bodies", async () => {
  const field = (id, requirement_level) => ({ id, type: "string", requirement_level });
  const body = {
    type: "map",
    requirement_level: "required",
    fields: [field("tool", "required"), field("arguments", "opt_in")],
  };
  const attributes = refs({ "error.type": ON_FAILURE });
  const { promises } = await audit({
    "a.yaml": groups({ id: "event.a", type: "event", name: "shop.tool.call", attributes, body }),
  });
  expect(promises).toMatchObject({
    "tool-name": "guaranteed",
    "tool-arguments": "possible",
    "tool-status": "guaranteed",
  });
});

test("a span that is opt_in guarantees nothing", async () => {
  const spans = [{ type: "shop.tool", requirement_level: "opt_in", attributes: refs(LEVELS) }];
  const { asked } = await audit({ "a.yaml": stringify({ file_format: "definition/2", spans }) });
  expect(messagesOf(asked["tool-calls"])).toContain("signal is opt_in in shop.tool");
});

test.each([
  ["a renamed span", [span("shop.call", LEVELS)], []],
  [
    "a lowered level",
    [span("shop.tool", { ...LEVELS, "error.type": "recommended" })],
    ["error.type is recommended in shop.tool"],
  ],
  [
    "a weaker new span",
    [span("shop.tool", LEVELS), span("shop.other", { ...LEVELS, [NAME]: "opt_in" })],
    [`${NAME} is opt_in in shop.other`],
  ],
])("the gate judges %s by what logs would hold", async (_, now, losses) => {
  const folder = folderWith({
    "old/a.yaml": groups(span("shop.tool", LEVELS)),
    "new/a.yaml": groups(...now),
  });
  const { result } = await checkSchema(join(folder, "new"), { against: join(folder, "old") }, {});
  const failures = result.findings.filter(({ rule }) => rule.endsWith("lost"));
  expect(failures.map(({ message }) => message)).toEqual(losses);
});

test.each([
  [
    "a.yaml",
    groups(span("a", { [NAME]: "requird" })),
    /a\.yaml:\d+:\d+: .*did you mean.*required/i,
  ],
  [
    "a.yaml",
    groups(span("a", {}, { extends: "b" }), span("b", {}, { extends: "a" })),
    /extends itself/,
  ],
  ["a.yaml", groups({ id: "a", type: "metric" }), /no span or event/],
  ["a.yaml", groups({ id: "a", type: "Span" }), /no group type "Span"/],
  ["a.proto", 'syntax = "proto3";', /protobuf.*protoc-gen-jsonschema/],
  ["a.json", '{"type":"record","name":"A","fields":[]}', /Avro.*JSON Schema/],
  ["a.sql", "create table a (b text);", /SQL.*JSON Schema/],
])("%s is refused with the next step", async (name, text, message) => {
  await expect(audit({ [name]: text }, name)).rejects.toThrow(message);
});

test("a level that is raised passes the gate, though it uncovers another gap", async () => {
  const folder = folderWith({
    "old/a.yaml": groups(span("shop.tool", { ...LEVELS, [NAME]: "recommended" })),
    "new/a.yaml": groups(span("shop.tool", LEVELS)),
  });
  const { result } = await checkSchema(join(folder, "new"), { against: join(folder, "old") }, {});
  expect(result.passed).toBe(true);
});

test("an attribute that only ends like evidence is not taken for it", async () => {
  const keys = [
    "gen_ai.request.model",
    "error.message",
    "shop.system.prompt",
    "shop.cache_read.input_tokens",
  ];
  const levels = Object.fromEntries(keys.map((key) => [key, "required"]));
  const { promises, asked } = await audit({ "a.yaml": groups(span("shop.model", levels)) });
  expect(promises).toMatchObject({
    "model-output": "absent",
    "model-input": "absent",
    "input-tokens": "absent",
  });
  expect(messagesOf(asked["model-retries"]).join()).toContain("shop.model has no field");
});

test("an event of the registry's own does not stand in for a prompt that the spans may leave out", async () => {
  const attributes = refs({ "shop.prompt.text": "required" });
  const { promises } = await audit({
    "a.yaml": groups(span("shop.model", {}, { extends: "span.gen_ai.inference.client" }), {
      id: "event.a",
      type: "event",
      name: "shop.user.prompt",
      attributes,
    }),
  });
  expect(promises.prompt).toBe("possible");
});

test.each(["\r\n", "\r"])(
  "a registry with a byte-order mark and lines that end in %j is read",
  async (end) => {
    const text = `\ufeff${groups(span("shop.tool", LEVELS)).replaceAll("\n", end)}`;
    expect((await audit({ "a.yaml": text }, "a.yaml")).promises["tool-name"]).toBe("guaranteed");
  },
);

test("a GenAI span that is not built in still counts, and guarantees nothing", async () => {
  const newer = span("shop.newer", {}, { extends: "span.gen_ai.execute_tool.remote" });
  const { promises, schema } = await audit({ "a.yaml": groups(span("shop.tool", LEVELS), newer) });
  expect(promises["tool-name"]).toBe("possible");
  expect(schema.assumes.join()).toContain(
    "span.gen_ai.execute_tool.remote, which is not in the files",
  );
});
