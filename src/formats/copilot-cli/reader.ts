import type { Builder } from "../../builder/builder.ts";
import { asId, name, number, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { remembered } from "../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import { AgentReader } from "./agent.ts";
import { Totals } from "./usage.ts";

const NO_START: LossFacts = { cause: "lost", detail: "the session's first event is missing" };
/** All agents share one chain, so a missing event may be any agent's. */
const BROKEN_CHAIN: LossFacts = {
  cause: "lost",
  detail: "an event's parent is not in the file",
  tables: LOSABLE_TABLES,
};

/** Reads the events that follow one `session.start`, and hands each to the agent that it is from. */
export class EventReader {
  readonly #out: Builder;
  readonly #totals = new Totals();
  readonly #root: AgentReader;
  readonly #children = new Map<string, AgentReader>();
  /** What `subagent.started` said, by the subagent's id and by that of the call. */
  readonly #started = new Map<unknown, { id?: string; spawnCall?: string; agent?: string }>();
  readonly #isWhole: boolean;
  readonly #seen = new Set<unknown>();

  constructor(start: JsonObject | undefined, out: Builder) {
    const id = asId(start?.sessionId);
    const session = out.session(id ?? out.file, {
      anonymous: id === undefined || undefined,
      piece: start === undefined || undefined,
      version: name(start?.copilotVersion),
      cwd: name(object(start?.context).cwd),
    });
    if (!start) session.lose(NO_START);
    this.#out = out;
    this.#isWhole = start !== undefined;
    this.#root = new AgentReader(session, this.#totals);
  }

  read(event: JsonObject): void {
    const { parentId, agentId } = event;
    const id = asId(event.id);
    const [type, data] = [name(event.type), object(event.data)];
    if (id !== undefined && this.#seen.has(id)) return;
    if (parentId && !this.#seen.has(parentId)) this.#root.session.lose(BROKEN_CHAIN);
    this.#seen.add(id);
    if (type === "session.start") return;

    const place = { key: id, time: time(event.timestamp), origin: id };
    if (type === "subagent.started") {
      const child = {
        id: asId(agentId),
        spawnCall: asId(data.toolCallId),
        agent: name(data.agentName),
      };
      for (const known of [child.id, child.spawnCall]) this.#started.set(known, child);
    } else if (type === "subagent.completed" || type === "subagent.failed") {
      const session = this.#children.get(this.#childId(agentId, data.toolCallId) ?? "")?.session;
      const stopped = data.cancelled ? "interrupted" : undefined;
      session?.at(place).endTurn(type === "subagent.failed" ? "error" : stopped);
    } else if (type === "session.shutdown") {
      const session = this.#root.session.at(place);
      session.describe({ shutdown: true, shutdownOrder: number(session.order) });
      if (this.#root.isAtWork) session.mayEndTurn({ cause: "interrupted" });
      if (data.shutdownType === "error") session.error({ error: "shutdown" });
      if (this.#isWhole) this.#totals.shutdown(object(data.modelMetrics), session, String(id));
    } else {
      const agent = this.#agentOf(agentId, asId(data.parentToolCallId));
      agent.session.at(place);
      agent.read(type, data, place.time);
    }
  }

  /** Earlier releases mark a subagent's events only with the call that started it. */
  #childId(agentId: unknown, spawnCall: unknown): string | undefined {
    return (
      asId(agentId) ?? (asId(spawnCall) && (this.#started.get(spawnCall)?.id ?? asId(spawnCall)))
    );
  }

  #agentOf(agentId: unknown, parentCall: string | undefined): AgentReader {
    const own = this.#childId(agentId, parentCall);
    if (own === undefined) return this.#root;
    return remembered(this.#children, own, () => {
      const { spawnCall = parentCall, agent } = this.#started.get(own) ?? {};
      const parent =
        [...this.#children.values()].find(({ calls }) => calls.has(spawnCall)) ?? this.#root;
      const session = this.#out.session(`${this.#root.session.id}/${own}`, {
        parent: parent.session.id,
        spawnCall,
        agent,
      });
      return new AgentReader(session, this.#totals);
    });
  }
}
