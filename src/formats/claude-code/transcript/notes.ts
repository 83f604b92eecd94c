import type { ModelCallFacts, TotalFacts, TurnEnd } from "../../../model/facts.ts";
import type { Note } from "../../format.ts";
import type { Report } from "../result.ts";

/**
 * Lines of one file that follow on from each other within a turn. Copies, slices and ranges of a
 * session are joined by their stretches. The reader fills one in as it goes.
 */
export interface Stretch {
  kind: "stretch";
  session: string;
  /** The id of its first line, which is the key of the turn if that line opens one. */
  key: string;
  opens?: "prompt" | "cue";
  /** A fingerprint of the line that it follows, if the reader had not just seen that line. */
  parent?: number;
  /** The line before it in its file, which serves if a compaction names one that never was. */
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
export type TurnState = TurnEnd | "over" | "working";

interface Timed {
  session: string;
  id: string;
  order?: number;
  time?: number;
}

type Facts =
  | ({ kind: "turn"; stretch: string; state: TurnState; byResponse: boolean } & Timed)
  /** A row whose turn lies in another stretch. */
  | { kind: "stray"; session: string; stretch: string; table: Stray; key: string }
  | ({ kind: "request"; base?: string; model?: string; side: boolean } & Timed)
  | ({ kind: "answer"; request: string; response: string } & Timed)
  | ({ kind: "failure"; facts: ModelCallFacts } & Timed)
  | ({ kind: "compaction"; betweenTurns: boolean } & Timed)
  /** A response that a fork took over from its origin. */
  | { kind: "copied"; session: string; order?: number }
  | ({ kind: "side-call"; facts: ModelCallFacts } & Timed)
  | { kind: "mark"; session: string; mark: Mark }
  /** `notBefore` is an order that the exit is known to have reached. */
  | { kind: "totals"; session: string; after?: number; notBefore: number; totals: TotalFacts[] }
  | { kind: "meta"; session: string; parent: string; callId?: string; agentType?: string }
  | { kind: "report"; session: string; child?: string; report: Report }
  | { kind: "relayed"; session: string; parent: string; callId?: string }
  | { kind: "child-call"; session: string }
  | { kind: "preview"; session: string; name: string; key: string }
  | { kind: "saved"; name: string; result: number };

type Stray = "modelCalls" | "toolCalls";

/** Things that hold of a whole session if they hold of one line. */
export type Mark =
  "anonymous" | "early" | "fork" | "titled" | "broken-stream" | "unreferenced" | "unreadable";

export type Kept = Stretch | Facts;

export type Noted<K extends Kept["kind"]> = Note<Extract<Kept, { kind: K }>>;

/** The notes of one run, by kind, and by session where they name one. */
export class RunNotes {
  readonly #lists = new Map<string, Note<Kept>[]>();
  readonly sessions = new Set<string>();

  constructor(notes: readonly Note<Kept>[]) {
    for (const note of notes) {
      const { value } = note;
      this.#file(value.kind, note);
      if ("session" in value) this.#file(`${value.kind} ${value.session}`, note);
      if (value.kind === "report" && value.child) this.#file(`about ${value.child}`, note);
      if (value.kind === "stretch" || value.kind === "relayed") this.sessions.add(value.session);
    }
  }

  of<K extends Kept["kind"]>(kind: K, session?: string): Noted<K>[] {
    const list = this.#lists.get(session === undefined ? kind : `${kind} ${session}`);
    return (list ?? []) as Noted<K>[];
  }

  /** The reports that name a subagent. */
  reportsOf(child: string): Noted<"report">[] {
    return (this.#lists.get(`about ${child}`) ?? []) as Noted<"report">[];
  }

  marked(mark: Mark, session?: string): Noted<"mark"> | undefined {
    return this.of("mark", session).find(({ value }) => value.mark === mark);
  }

  #file(name: string, note: Note<Kept>): void {
    const list = this.#lists.get(name);
    if (list) list.push(note);
    else this.#lists.set(name, [note]);
  }
}

export const byOrder = (a: Note<{ order?: number }>, b: Note<{ order?: number }>): number =>
  (a.value.order ?? 0) - (b.value.order ?? 0);
