import type { Builder } from "../../../builder/builder.ts";
import type { SessionBuilder } from "../../../builder/session-builder.ts";
import type { Cell, MissingReason } from "../../../model/cell.ts";
import { addTo } from "../../../model/collections.ts";
import type { ModelCallFacts, TotalFacts, TurnEnd } from "../../../model/facts.ts";
import type { Note } from "../../format.ts";
import type { Report } from "../result.ts";

// A run lies in several files, which may be copies or slices of each other. These notes keep what
// can only be settled once all of them are read.

/**
 * A run of lines in one file, each the child of the one before, within one turn. The reader fills
 * it in as it goes.
 */
export interface Segment {
  kind: "segment";
  session: string;
  /** The id of its first line, which is the key of the turn if that line opens one. */
  key: string;
  opens?: "prompt" | "cue";
  /** A fingerprint of the line that it follows, if the reader had not just seen that line. */
  parent?: number;
  /**
   * The line before it in its file, which serves as its parent if a compaction names one that was
   * never written.
   */
  orElse?: number;
  /** Fingerprints of its lines' ids. */
  ids: number[];
  time?: number;
  from?: number;
  until?: number;
  /** The times of its first response and of the latest so far, by which the clock is checked. */
  firstResponse?: number;
  lastResponse?: number;
  skewed?: true;
}

/** `over` ends a turn without saying how, and `working` takes back any earlier end. */
export type TurnState = TurnEnd | MissingReason | "over" | "working";

/** Something that is true of a whole session once one of its lines shows it. */
export type SessionFlag =
  | "anonymous"
  | "early"
  | "fork"
  | "titled"
  | "broken-stream"
  | "declined"
  | "unreferenced"
  | "misplaced-exit"
  | "unreadable";

export type TranscriptNoteBody =
  | { kind: "turn"; segment: string; state: TurnState; byResponse: boolean }
  /** A row whose turn was opened in another segment. */
  | { kind: "stray"; segment: string; table: "modelCalls" | "toolCalls" }
  | { kind: "request"; base?: string; model?: string; side: boolean }
  | { kind: "answer"; request: string; response: string }
  /** A response that a fork took over from its source. */
  | { kind: "copied"; request?: string }
  | { kind: "failure" | "side-call"; facts: ModelCallFacts }
  | { kind: "compaction"; betweenTurns: boolean }
  /** `since` is the order from which they count, and `notBefore` one that the exit had reached. */
  | { kind: "totals"; since: number; notBefore: number; totals: TotalFacts[] }
  | { kind: "meta" | "relayed"; parent: string; callId?: string; agentType?: string }
  | { kind: "report"; child?: string; report: Report }
  | { kind: "saved"; result: number }
  | { kind: "preview"; name: string }
  /** `leaf` is a line that bookkeeping or a fork names, and `spawn` a call that may start a subagent. */
  | { kind: "flag" | "leaf" | "spawn" | "child-call" | "search" };

/** Where a note is from. Two notes of one kind and session with the same `id` are copies. */
export interface NotePlace {
  session: string;
  id: string;
  order?: number;
  time?: number;
}

export type TranscriptNote = Segment | (TranscriptNoteBody & NotePlace);

export type TranscriptNoteOf<K extends TranscriptNote["kind"]> = Note<TranscriptNote & { kind: K }>;

export function keep(
  out: Builder<TranscriptNote>,
  root: string,
  value: TranscriptNoteBody & NotePlace,
): void {
  out.note(root, `${value.kind} ${value.session === root ? "" : value.session} ${value.id}`, value);
}

export const byOrder = (a: Note<NotePlace>, b: Note<NotePlace>): number =>
  (a.value.order ?? 0) - (b.value.order ?? 0);

/** The notes of one run, by kind and session, and the builder that they are told to. */
export class RunNotes {
  readonly root: string;
  readonly sessions = new Set<string>();
  readonly out: Builder<never>;
  readonly #lists = new Map<string, Note<TranscriptNote>[]>();

  constructor(root: string, notes: readonly Note<TranscriptNote>[], out: Builder<never>) {
    this.root = root;
    this.out = out;
    for (const note of notes) {
      const { value } = note;
      addTo(this.#lists, value.kind, note);
      addTo(this.#lists, `${value.kind} ${value.session}`, note);
      if (value.kind === "report" && value.child) addTo(this.#lists, `about ${value.child}`, note);
      if (value.kind === "segment" || value.kind === "relayed") this.sessions.add(value.session);
    }
  }

  of<K extends TranscriptNote["kind"]>(kind: K, session?: string): TranscriptNoteOf<K>[] {
    const list = this.#lists.get(session === undefined ? kind : `${kind} ${session}`);
    return (list ?? []) as TranscriptNoteOf<K>[];
  }

  /** The reports that name a subagent. */
  reportsOf(child: string): TranscriptNoteOf<"report">[] {
    return (this.#lists.get(`about ${child}`) ?? []) as TranscriptNoteOf<"report">[];
  }

  flagged(flag: SessionFlag, session?: string): TranscriptNoteOf<"flag"> | undefined {
    return this.of("flag", session).find(({ value }) => value.id === flag);
  }

  /** The builder of a note's session, which cites the note. */
  from(note: Note<{ session: string }>): SessionBuilder {
    this.out.cite(note);
    return this.out.session(note.value.session);
  }

  /** The same, back at the note's place. */
  at(note: Note<NotePlace>, turn: Cell<string>): SessionBuilder {
    const { id, time, order } = note.value;
    return this.from(note).at({ key: id, origin: id, time, sequence: order, byTime: true, turn });
  }
}
