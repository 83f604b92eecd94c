import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkFormat } from "../../../src/conformance/check-format.ts";
import { otlpFormat } from "../../../src/formats/otlp/index.ts";
import { auditFiles } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
import {
  agentsSpan,
  clickHouseRow,
  jaegerSpan,
  mlflowSpan,
  observation,
  phoenixRow,
  phoenixSpan,
  run,
} from "./rows.ts";
import { csv, genai, mapKeys, nanos, python, STORY, TRACE, TRUTH } from "./story.ts";

const document = (value) => JSON.stringify(value, null, 2);
const snakeCase = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const observations = STORY.map(observation);
const runs = STORY.map(run);
const total = { input_tokens: 3300, output_tokens: 60 };
const trace_metadata = { "mlflow.trace.tokenUsage": JSON.stringify(total) };
const mlflowTrace = { info: { trace_metadata }, data: { spans: STORY.map(mlflowSpan) } };
const jaegerTrace = { spans: STORY.map(jaegerSpan), processes: { p1: { serviceName: "shop" } } };

const agentsSpans = [
  agentsSpan(
    { ...STORY[0], id: "task" },
    { type: "custom", data: { sdk_span_type: "task", usage: total } },
  ),
  ...STORY.map((one) => agentsSpan({ ...one, parent: one.parent ?? "task" })),
];

const otlpSpans = STORY.map((one) => ({
  trace_id: TRACE,
  span_id: one.id,
  parent_span_id: one.parent,
  start_time_unix_nano: nanos(one.start),
  end_time_unix_nano: nanos(one.end),
  status: { code: one.error ? 2 : 0 },
  attributes: Object.entries(genai(one)).map(([key, value]) => ({
    key,
    value: { string_value: `${value}` },
  })),
}));

const EXPORTS = {
  "Langfuse's download": document({
    trace: { observations: observations.map((row) => ({ ...row, output: null, model: null })) },
    observations,
  }),
  "Langfuse's API": document({ data: observations, meta: { page: 1, totalPages: 1 } }),
  "Langfuse's table": csv(observations),
  "Langfuse's blob storage": observations.map((row) => mapKeys(row, snakeCase)),
  "Langfuse, with spans that lost their usage to it": STORY.map((one) => {
    const kept = Object.entries(genai(one)).filter(([key]) => !key.includes("usage"));
    const metadata = JSON.stringify({ attributes: Object.fromEntries(kept) });
    return { ...observation(one), type: "SPAN", metadata };
  }),
  "LangSmith's API": document({ runs, cursors: { next: null } }),
  "LangSmith's second API": runs.map(({ parent_run_id, ...row }) => ({
    ...row,
    parent_run_ids: parent_run_id ? [parent_run_id] : [],
    run_type: row.run_type.toUpperCase(),
    status: row.status.toUpperCase(),
  })),
  "LangSmith's tree": document({ ...runs[0], child_runs: runs.slice(1) }),
  "LangSmith's table": csv(runs),
  "LangSmith, without content": runs.map(({ inputs, outputs, ...row }) => row),
  "Phoenix's download": STORY.map(phoenixSpan),
  "Phoenix's download as OTLP": [{ resource_spans: [{ scope_spans: [{ spans: otlpSpans }] }] }],
  "Phoenix's API for OTLP": [{ data: otlpSpans, next_cursor: null }],
  "CloudWatch's events": otlpSpans.map((one, at) => ({
    ...mapKeys(one, (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase())),
    attributes: genai(STORY[at]),
  })),
  "Phoenix's data frame": STORY.map(phoenixRow),
  "Phoenix's data frame as CSV": csv(STORY.map(phoenixRow), python),
  "Phoenix, with spans of the GenAI conventions": STORY.map((one) => ({
    ...phoenixSpan(one),
    span_kind: "UNKNOWN",
    attributes: genai(one),
  })),
  "MLflow's trace": [mlflowTrace],
  "MLflow's data frame as CSV": csv([{ trace: mlflowTrace, trace_metadata }]),
  "MLflow 2": STORY.map((one) => ({
    ...phoenixSpan(one),
    context: { trace_id: `0x${TRACE}`, span_id: `0x${one.id}` },
    parent_id: one.parent && `0x${one.parent}`,
    attributes: mlflowSpan(one).attributes,
  })),
  "Jaeger's download": document({ data: [jaegerTrace] }),
  "Jaeger's trace alone": document(jaegerTrace),
  "ClickHouse's JSONEachRow": STORY.map(clickHouseRow),
  "ClickHouse's JSON": document({ meta: [], data: STORY.map(clickHouseRow), rows: STORY.length }),
  "ClickHouse's CSVWithNames": csv(STORY.map(clickHouseRow), python),
  "the Agents SDK's batches": [{ data: agentsSpans }],
};

test.each(Object.entries(EXPORTS))("%s gives the truth", async (_, content) => {
  const { asked } = await auditFiles({ export: content });
  for (const [id, figures] of Object.entries(TRUTH)) {
    expect(asked[id].answer, `${id}: ${asked[id].missing[0]?.message}`).toMatchObject(figures);
  }
});

test("one trace in the exports of two stores counts once", async () => {
  const { asked } = await auditFiles({ a: [jaegerTrace], b: STORY.map(clickHouseRow) });
  expect(asked["model-calls"].answer).toMatchObject({ count: 3 });
});

describe("no damage makes an answer wrong", () => {
  test.each(["LangSmith's API", "MLflow's trace", "the Agents SDK's batches"])(
    "%s",
    async (name) => {
      const log = join(folderWith({ export: EXPORTS[name] }), "export");
      expect(await checkFormat(otlpFormat, { log, truth: TRUTH })).toEqual([]);
    },
  );
});
