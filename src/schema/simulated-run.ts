import type { Tool, ToolTable } from "../builder/tools.ts";
import type { FieldName } from "../mapping/file/event-schemas.ts";
import type { RuleKind } from "../mapping/language.ts";
import type { SchemaRule } from "./schema-rule.ts";

const USAGE = { input: 100, output: 10, cacheRead: 20, cacheWrite: 10, reasoning: 5, cost: 0.25 };
const MODEL = { model: "a model", contextWindow: 1000, purpose: "step", request: "a request" };
const ANY_NAME = "(any name)";
const FILE = "/a/file";

/** An event's fields, under their names in the mapping language. */
export type EventValues = Partial<Record<FieldName, unknown>>;

type NamedTool = [name: string, tool: Partial<Tool>];

/** One way to make a call. */
interface WayToCall {
  call: SchemaRule;
  result: SchemaRule | undefined;
  name: string;
  tool: Partial<Tool>;
}

const maps = ({ rule }: SchemaRule, name: keyof EventValues) => rule.fields[name] !== undefined;
const onlyFails = ({ rule }: SchemaRule) => rule.fields.status?.value === "error";
const mayFail = ({ rule }: SchemaRule) => Boolean(rule.fields.status?.paths.length);
const isOfCommands = (event: SchemaRule) => maps(event, "exitCode") || maps(event, "effectsSeen");
const showsSubagents = (event: SchemaRule) =>
  (["parent", "spawnCall", "spawned"] as const).some((name) => maps(event, name));
const isMetered = (event: SchemaRule) => maps(event, "input") || maps(event, "output");

/**
 * A made-up run that needs every kind of evidence: it retries, repeats, fails, runs each kind of tool,
 * edits, compacts and starts a subagent, and it does each in every way that the mapping knows.
 */
export class SimulatedRun {
  readonly played: [SchemaRule, EventValues][] = [];
  readonly #events: readonly SchemaRule[];
  readonly #tools: ToolTable;
  readonly #counts = new Map<string, number>();
  #session: EventValues = { session: "root" };

  constructor(events: readonly SchemaRule[], tools: ToolTable) {
    this.#events = events;
    this.#tools = tools;
    this.#play();
  }

  #play(): void {
    this.#each("sessionStart");
    this.#each("turnStart");
    this.#each("compaction", { trigger: "auto", tokensBefore: 100, tokensAfter: 10 });
    this.#each("prompt", { text: "a prompt", role: "user" });
    const responses = [...this.#steps(), ...this.#steps()];
    const [ways, response] = [this.#ways(), responses.at(-1)];
    for (const way of ways) {
      for (const status of ["ok", "error", "error"]) this.#call(way, { status, response });
    }
    if (this.#session.parent === undefined && this.#events.some(showsSubagents)) {
      this.#spawn(ways.at(-1), response);
    }
    this.#each("reading", { surface: 10, total: 10, delta: 10 });
    this.#each("error", { error: "Error" });
    this.#each("turnEnd", { end: "completed" });
    const totals = Object.entries(USAGE).map(([name, count]) => [name, count * responses.length]);
    this.#each("total", { ...MODEL, ...(responses[0] ? Object.fromEntries(totals) : USAGE) });
    this.#each("sessionEnd");
  }

  /** Returns the ids of the responses. A request that has a record of its own comes before each. */
  #steps(): string[] {
    const all = this.#of("modelCall");
    const answers = all.filter((event) => !onlyFails(event));
    const responses = answers.some(isMetered) ? answers.filter(isMetered) : answers;
    return responses.map((response) => {
      const step = { ...MODEL, id: `request ${this.#next("requests")}` };
      const failing = all.filter(
        (event) => onlyFails(event) || (event === response && mayFail(event)),
      );
      const failure = {
        status: "error",
        retried: true,
        httpStatus: 500,
        error: "Error",
        retries: 0,
      };
      for (const event of failing) this.#add(event, { ...step, ...failure, attempt: 1 });
      const success = {
        ...step,
        ...USAGE,
        status: "ok",
        text: "a response",
        retries: 0,
        attempt: 2,
      };
      for (const event of answers) {
        if (event === response || !responses.includes(event)) this.#add(event, success);
      }
      return step.id;
    });
  }

  /** Every way to make a call: each kind of call, with each kind of result and each tool. */
  #ways(): WayToCall[] {
    const results = this.#of("toolResult");
    // Where commands have a result of their own, that is the one that they get.
    const ofCommands = results.some(isOfCommands) ? results.filter(isOfCommands) : results;
    return this.#of("toolCall").flatMap((call) =>
      this.#toolsOf(call).flatMap(([name, tool]) => {
        const fitting = tool.does === "command" ? ofCommands : results;
        return (fitting.length > 0 ? fitting : [undefined]).map((result) => ({
          call,
          result,
          name,
          tool,
        }));
      }),
    );
  }

  #call(
    { call, result, name, tool }: WayToCall,
    given: EventValues,
    meanwhile?: (id: string) => void,
  ): void {
    const { does, path = "path" } = tool;
    const [id, ok] = [`call ${this.#next("calls")}`, given.status === "ok"];
    const exitCode = (does ?? "command") === "command" ? Number(!ok) : undefined;
    const outcome = { ...given, id, exitCode, result: id, resultSize: 1, effectsSeen: true };
    this.#add(call, { ...outcome, tool: name, arguments: { [path]: FILE }, file: FILE });
    this.#each("approval", { id, decision: "allowed", decidedBy: "user" });
    meanwhile?.(id);
    if (result) this.#add(result, outcome);
    if ((does ?? "edit") === "edit" && ok) this.#each("edit", { id, file: FILE, diff: "+" });
  }

  /** The tools that the schema lists or, if it allows any name, those that the user has described. */
  #toolsOf(call: SchemaRule): NamedTool[] {
    const names = call.values("tool")?.map(String) ?? [...this.#tools.keys()];
    const tools = (names.length > 0 ? names : [ANY_NAME]).map(
      (name): NamedTool => [name, this.#tools.get(name) ?? this.#tools.get("*") ?? {}],
    );
    // The root ends with commands and its child with edits, so only times tell which came last.
    const direction = this.#session.parent === undefined ? -1 : 1;
    const edits = ([, { does }]: NamedTool) => Number(does === "edit");
    return tools.sort((a, b) => direction * (edits(a) - edits(b)));
  }

  #spawn(way: WayToCall | undefined, response: string | undefined): void {
    const root = this.#session;
    const playChild = (spawnCall?: string) => {
      this.#session = { session: "child", parent: root.session, spawnCall };
      this.#play();
      this.#session = root;
    };
    if (way) this.#call(way, { status: "ok", spawned: "child", response }, playChild);
    else playChild();
  }

  #of(kind: RuleKind): SchemaRule[] {
    return this.#events.filter(({ rule }) => rule.kind === kind);
  }

  #each(kind: RuleKind, values: EventValues = {}): void {
    for (const event of this.#of(kind)) this.#add(event, values);
  }

  #add(event: SchemaRule, values: EventValues): void {
    const order = this.#next("records");
    const time = Date.UTC(2026, 0) + order * 1001;
    const perFile = event.rule.fields.sequence?.per === "file";
    const sequence = perFile ? order : this.#next(`records of ${this.#session.session}`);
    const placed = {
      order,
      sequence,
      time,
      endTime: time + 1,
      duration: 1,
      turn: "turn",
      eventId: order,
    };
    this.played.push([event, { ...this.#session, ...placed, ...values }]);
  }

  #next(counter: string): number {
    const count = (this.#counts.get(counter) ?? 0) + 1;
    this.#counts.set(counter, count);
    return count;
  }
}
