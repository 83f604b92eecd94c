import type { Builder } from "../../../builder/builder.ts";
import { DECLINED } from "../../../builder/passes.ts";
import type { SessionBuilder } from "../../../builder/session-builder.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import { PENDING } from "../../../model/cell.ts";
import type { LosableTable, LossFacts } from "../../../model/facts.ts";
import { addEvent, type LatestResponse, type Line, type LineEvent } from "../line.ts";
import { UNREADABLE_MESSAGE } from "../losses.ts";
import {
  keep,
  type NotePlace,
  type Segment,
  type SessionFlag,
  type TranscriptNote,
  type TranscriptNoteBody,
  type TurnState,
} from "./notes.ts";

/** What a line says of its place. With no `parent`, it follows on from whatever came before. */
export interface LineLink {
  id: string;
  time?: number;
  parent?: string;
  /** It is a compaction, whose `parent` may never have been written. */
  mayDangle?: boolean;
  opens?: Segment["opens"];
  isResponse: boolean;
}

/**
 * One session's lines in one file. It follows their `parentUuid` links, which decide the order
 * where the clock ties or steps back. Otherwise the clock does, so that all copies agree.
 */
export class SessionCursor implements Line {
  readonly root: string;
  readonly session: SessionBuilder;
  readonly out: Builder<TranscriptNote>;
  readonly openCalls: Line["openCalls"] = new Map();
  latest: LatestResponse = { size: 0 };
  foreign = false;
  id = "";
  time: number | undefined;
  order: number | undefined;
  /** The order of the latest request. */
  askedAt = 0;
  /** The order of the line before the latest totals, which have no time of their own. */
  exitedAt = 0;
  version: unknown = null;
  /** Left out for a subagent that is seen only through its parent's lines. */
  segment: Segment | undefined;
  readonly #flags = new Set<SessionFlag>();
  readonly #segments: Segment[] = [];
  /** The ids in all of them. It is made only if a line goes back behind an exit, which is rare. */
  #read: Set<number> | undefined;
  #working = false;
  #segmentChanged = () => {};

  constructor(root: string, session: string, out: Builder<TranscriptNote>) {
    this.root = root;
    this.session = out.session(session);
    this.out = out;
  }

  get isChild(): boolean {
    return this.session.id !== this.root;
  }

  get mayAwaitResult(): boolean {
    return this.openCalls.size > 0 || this.#flags.has("unreadable");
  }

  holds(id: string): boolean {
    return id === this.id || (this.segment?.ids.lastIndexOf(fingerprint(id)) ?? -1) >= 0;
  }

  /** Moves to a line, unless it has just been read. */
  advance(link: LineLink): boolean {
    const { id, time, parent } = link;
    const follows = parent === this.id;
    if (!follows && this.holds(id)) return false;
    const linked = parent === undefined || this.holds(parent);
    // A line that was written late belongs where its time puts it.
    const late = parent !== undefined && !follows && (time ?? Infinity) < (this.time ?? 0);
    const byTime = late || !linked || (this.segment !== undefined && this.order === undefined);
    const segment =
      this.segment && linked && !link.opens ? this.segment : this.#begin(link, linked);
    // A cue opens a turn only if the model answers it, so only responses are put in that turn.
    const inTurn = segment.opens === "prompt" || (segment.opens && link.isResponse);
    const elsewhere = link.isResponse ? PENDING : null;
    this.session.at({ key: id, origin: id, time, byTime, turn: inTurn ? segment.key : elsewhere });
    this.id = id;
    this.time = time;
    this.order = this.session.order as number | undefined;
    const print = fingerprint(id);
    if ((this.order ?? Infinity) < this.exitedAt) {
      this.#read ??= new Set(this.#segments.flatMap(({ ids }) => ids));
      if (!this.#read.has(print)) this.flag("misplaced-exit");
    }
    this.#read?.add(print);

    if (segment.ids.length === 0) segment.from = this.order;
    segment.ids.push(print);
    if (!late || !linked) segment.until = this.order;
    this.#segmentChanged();
    return true;
  }

  /** Moves to a line of this subagent that its parent's line relays. */
  relay(id: string, time: number | undefined, parent: SessionCursor): void {
    this.id = id;
    this.time = time;
    this.order = parent.order;
    this.session.at({ key: id, origin: id, time, sequence: this.order, byTime: true, turn: null });
  }

  /** Responses are stamped as they arrive, so their times show whether the clock can be trusted. */
  responded(): void {
    const { segment, time } = this;
    if (!segment || time === undefined) return;
    if (time < (segment.lastResponse ?? time)) segment.skewed = true;
    segment.firstResponse ??= time;
    segment.lastResponse = time;
    this.#segmentChanged();
  }

  /** Notes the state of the turn, as a response or a line of Claude Code's own shows it. */
  turnIs(state: TurnState, byResponse = false): void {
    if (!this.segment || (state === "working" && this.#working)) return;
    this.#working = state === "working";
    this.note({ kind: "turn", segment: this.segment.key, state, byResponse });
  }

  say(said: LineEvent): void {
    if (said.of === "response" && said.event.error === DECLINED.error) this.flag("declined");
    if (said.of === "call") {
      const { key, id, effect, tool } = said.event;
      if (this.isChild) this.note({ kind: "child-call" }, key);
      const maySpawn = effect === "spawn" || effect === undefined || tool === "Skill";
      if (maySpawn && typeof id === "string") this.note({ kind: "spawn" }, id);
    }
    if ((said.of === "call" || said.of === "response") && this.segment && !this.segment.opens) {
      const table = said.of === "call" ? "toolCalls" : "modelCalls";
      this.note({ kind: "stray", segment: this.segment.key, table }, said.event.key);
    }
    addEvent(this.session, said);
  }

  lose(loss: LossFacts): void {
    if (loss === UNREADABLE_MESSAGE) this.flag("unreadable");
    this.session.lose(loss);
  }

  unread(type: unknown, within: string, tables: readonly LosableTable[]): void {
    this.session.unread(type, within, tables);
  }

  /** Returns whether the mark is new. */
  flag(flag: SessionFlag): boolean {
    if (this.#flags.has(flag)) return false;
    this.#flags.add(flag);
    this.note({ kind: "flag" }, flag);
    return true;
  }

  note(
    remark: TranscriptNoteBody,
    id = this.id,
    { order, time }: Pick<NotePlace, "order" | "time"> = this,
  ): void {
    keep(this.out, this.root, { session: this.session.id, id, order, time, ...remark });
  }

  #begin({ id, time, parent, opens, mayDangle }: LineLink, linked: boolean): Segment {
    const before = this.segment;
    const segment: Segment = {
      kind: "segment",
      session: this.session.id,
      key: id,
      opens: opens ?? (linked ? "cue" : undefined),
      parent: linked ? undefined : fingerprint(parent),
      orElse: mayDangle ? before?.ids.at(-1) : undefined,
      ids: [],
      time,
      from: undefined,
      until: undefined,
      firstResponse: undefined,
      lastResponse: linked ? before?.lastResponse : undefined,
    };
    this.segment = segment;
    this.#segments.push(segment);
    this.#working = false;
    this.latest.id = undefined;
    // Copies of a segment may differ in length, so each is kept under its own place.
    const { file, line } = this.out.sink;
    this.#segmentChanged = this.out.draft(this.root, fingerprint([id, file, line]), segment);
    return segment;
  }
}
