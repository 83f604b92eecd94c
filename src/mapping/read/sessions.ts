import type { Builder } from "../../builder/builder.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { asId } from "../../builder/values.ts";
import { ABSENT, NO_PARENT } from "../../model/cell.ts";
import type { LossFacts } from "../../model/facts.ts";
import { type Focus, valueAt } from "../paths.ts";
import type { DoubtNote } from "../unread/findings.ts";
import { Copies } from "./copies.ts";
import type { MappedEvent } from "./event.ts";
import type { ReadPlan } from "./plan.ts";

const OF_SESSION = ["parent", "spawnCall", "forkOf", "agent", "cwd", "release"] as const;

/**
 * Begins the name of a group of notes, one for each file of a session that has no times or numbers.
 * Two files of such a session cannot be put in order.
 */
const PARTS = "parts of ";

/** What one file has shown of one session so far. */
export interface MappedSession {
  out: SessionBuilder;
  copies: Copies;
  /** The latest time among the records, and in each of their lists that has times of its own. */
  latest: Map<string, number>;
  /** The latest attempt at a model request, if it failed. */
  failed?: { key: string; id: string | undefined; attempt: number };
  /** The key of the latest model call, if it is not known to have been answered in full. */
  unanswered?: string;
}

/** The sessions of one file. */
export class Sessions {
  readonly #plan: ReadPlan;
  readonly #out: Builder<DoubtNote>;
  readonly #sessions = new Map<string, MappedSession>();
  /** Those that any session of the file may have suffered. */
  readonly #losses: Map<string, LossFacts>;
  #records = 0;
  /** The made-up id of the session that events with none belong to. */
  #unnamed: string;
  #latest: string | undefined;

  constructor(plan: ReadPlan, out: Builder<DoubtNote>) {
    this.#plan = plan;
    this.#out = out;
    this.#unnamed = out.file;
    this.#losses = new Map(plan.blindSpots.map((loss) => [loss.detail, loss]));
  }

  nextRecord(): void {
    if (this.#plan.mapping.sessionPer !== "record") return;
    this.#unnamed = `${this.#out.file}#${++this.#records}`;
    this.#latest = undefined;
  }

  /** Where a rule maps no session, that of the file's latest header, or else the file itself. */
  idOf(event: MappedEvent): string | undefined {
    return event.maps("session") ? event.id("session") : (this.#latest ?? this.#unnamed);
  }

  /** The session of a place that is no event. There is none before a header, as it may be any. */
  idAt(place: Focus): string | undefined {
    const { sessionPaths, mapping } = this.#plan;
    if (sessionPaths.length > 0) {
      return sessionPaths.map((path) => asId(valueAt(place, path))?.trim()).find(Boolean);
    }
    const hasHeaders = mapping.rules.some(({ fields }) => fields.session);
    return this.#latest ?? (hasHeaders ? undefined : this.#unnamed);
  }

  has(id: string | undefined): boolean {
    return id !== undefined && this.#sessions.has(id);
  }

  /** Records what an event says of its session. There is none for an event that lacks its id. */
  of(event: MappedEvent): MappedSession | undefined {
    const id = this.idOf(event);
    if (id === undefined) return undefined;
    this.#latest = id;
    const known = this.#sessions.get(id);
    if (known && !OF_SESSION.some((field) => event.maps(field))) return known;
    const parent = event.id("parent");
    const spawnCall = event.id("spawnCall");
    const isChild = parent !== undefined && parent !== id;
    const unnamedParent = spawnCall === undefined ? undefined : NO_PARENT;
    this.#out.session(id, {
      parent: isChild ? parent : unnamedParent,
      spawnCall,
      forkOf: event.id("forkOf"),
      agent: event.code("agent"),
      cwd: event.name("cwd"),
      version: event.code("release"),
    });
    return known ?? this.#open(id, event);
  }

  /** Notes a loss that cannot be laid to one session. */
  lose(loss: LossFacts): void {
    if (this.#losses.has(loss.detail)) return;
    this.#losses.set(loss.detail, loss);
    for (const { out } of this.#sessions.values()) out.lose(loss);
    if (this.#sessions.size === 0) this.#open(this.#unnamed);
  }

  #open(id: string, first?: MappedEvent): MappedSession {
    // Only the mapping says where turns start, so no prompt or response may be taken to start one.
    const out = this.#out.session(id).at({ turn: ABSENT, sequence: ABSENT });
    const session = { out, copies: new Copies(), latest: new Map() };
    this.#sessions.set(id, session);
    if (id === this.#unnamed) out.describe({ anonymous: true, piece: !first || undefined });
    for (const loss of this.#losses.values()) out.lose(loss);
    if (first && !(["time", "sequence", "order"] as const).some((field) => first.holds(field))) {
      this.#out.note(PARTS + id, first.print, { doubt: PARTS, session: id });
    }
    return session;
  }
}
