import { parse, stringify } from "yaml";
import type { Dialect } from "../../formats/otlp/dialects/dialect.ts";
import { genai } from "../../formats/otlp/dialects/genai.ts";
import { DIALECTS } from "../../formats/otlp/dialects/index.ts";
import { CONVERSATION_KEYS, EXIT_CODE } from "../../formats/otlp/read/span.ts";
import type { JsonObject } from "../../input/json.ts";
import { unique } from "../../model/collections.ts";
import type { EventType } from "../event-types.ts";
import { SIGNAL_FIELDS } from "./as-schema.ts";
import { FAILURE } from "./genai-groups.ts";
import { type AgentRole, ROLES } from "./roles.ts";

// The mapping for a registry's spans. It names only what the OTLP reader would read in their logs.

/** The attributes for each field of a rule. The first is the name that the conventions have now. */
const attributesOf = ({ keys, usage }: Pick<Dialect, "keys" | "usage">) => ({
  ...usage,
  ...keys,
  text: keys.response,
  session: CONVERSATION_KEYS,
  exitCode: [EXIT_CODE],
});

type RuleField = keyof ReturnType<typeof attributesOf>;

const has = ({ fields }: EventType, key: string | undefined) =>
  fields.some(({ path }) => path === key);

const dialectOf = (span: EventType) =>
  DIALECTS.find(({ keys }) => keys.role?.[0] !== genai.keys.role[0] && has(span, keys.role?.[0])) ??
  genai;

function pathsFor(spans: readonly EventType[], name: RuleField): string[] {
  const paths = spans.flatMap(
    (span) => attributesOf(dialectOf(span))[name]?.filter((key) => has(span, key)) ?? [],
  );
  return unique(paths);
}

/** Fields for a rule. Those `expected` are mapped even if absent, so that a gap names the attribute to add. */
function fieldsFor(spans: readonly EventType[], expected: RuleField[], optional: RuleField[] = []) {
  const usual = attributesOf(spans[0] ? dialectOf(spans[0]) : genai);
  const entries = [...expected, ...optional].map((name) => {
    const found = pathsFor(spans, name);
    const paths =
      found.length === 0 && expected.includes(name) ? (usual[name]?.slice(0, 1) ?? []) : found;
    return [name, paths.length > 1 ? paths : paths[0]] as const;
  });
  return Object.fromEntries(entries.filter(([, paths]) => paths));
}

const alwaysHas = (spans: readonly EventType[], key: string | undefined) =>
  spans.length > 0 &&
  spans.every(({ fields }) =>
    fields.some(({ path, problems }) => path === key && problems.length === 0),
  );

const outcome = (healthy: string) => ({ path: FAILURE, absent: healthy, otherwise: "error" });

/** A mapping's rules, by kind of event. */
function rulesOfSpans(spans: readonly EventType[]): Record<string, JsonObject[]> {
  const of = (role: AgentRole) => spans.filter(({ name }) => name === role);
  const rule = (role: AgentRole, fields: JsonObject) =>
    of(role).length > 0 ? [{ when: role, ...fields }] : [];
  const [models, tools, agents] = [of("chat"), of("execute_tool"), of("invoke_agent")];
  const span = { id: SIGNAL_FIELDS.span, endTime: SIGNAL_FIELDS.endTime };
  const { keys } = genai;

  const model = fieldsFor(
    models,
    ["model", "request", "text", "input", "output", "cacheRead"],
    ["cacheWrite", "reasoning", "cost"],
  );
  const noTokens = ["output", "cacheRead", "cacheWrite", "reasoning"].filter((name) => model[name]);
  const embedding = {
    ...fieldsFor(of("embeddings"), ["model", "input"], ["cost"]),
    ...Object.fromEntries(noTokens.map((name) => [name, { value: 0 }])),
    purpose: { value: "other" },
  };
  const tool = {
    ...fieldsFor(tools, ["tool", "arguments", "result"], ["exitCode"]),
    status: outcome("ok"),
    // A call is tied to the response whose messages hold its id.
    response: alwaysHas(models, keys.response[0]) ? keys.callId[0] : undefined,
  };
  const asker = alwaysHas(agents, keys.request[0]) || models.length === 0 ? "invoke_agent" : "chat";
  return {
    turnStart: rule("invoke_agent", {}),
    prompt: rule(asker, { text: fieldsFor(of(asker), ["request"]).request }),
    modelCall: [
      ...rule("chat", { ...span, ...model }),
      ...rule("embeddings", { ...span, ...embedding }),
    ],
    toolCall: rule("execute_tool", { ...span, ...tool }),
    turnEnd: rule("invoke_agent", { time: SIGNAL_FIELDS.endTime, end: outcome("completed") }),
  };
}

/** The text of a registry's mapping, if it has a span for a model call or a tool call. */
export function draftForSpans(types: readonly EventType[]): string | undefined {
  const spans = types.filter(({ name }) => ROLES.some((role) => role === name));
  const rules = Object.entries(rulesOfSpans(spans)).filter(([, some]) => some.length > 0);
  if (!rules.some(([kind]) => kind.endsWith("Call"))) return undefined;

  const { signal, time, trace, parent } = SIGNAL_FIELDS;
  const common = {
    time,
    session: [...pathsFor(spans, "session"), trace],
    ...(spans.some(({ name }) => name === "invoke_agent") && {
      parent,
      spawnCall: parent,
      turn: trace,
    }),
  };
  const events = Object.fromEntries(rules);
  return stringify({ version: 1, type: signal, common, events }, { aliasDuplicateObjects: false });
}

/** A draft for a registry of events, in which a call's `error.type` is its status too. */
export function withStatuses(draft: string | undefined): string | undefined {
  if (draft === undefined) return undefined;
  const mapping = parse(draft);
  for (const rule of [mapping.events.toolCall ?? [], mapping.events.toolResult ?? []].flat()) {
    if (rule.error === FAILURE) rule.status ??= outcome("ok");
  }
  return stringify(mapping);
}
