import type { Facts, FactTable } from "../../model/facts.ts";
import type { Output, ReadOptions } from "../format.ts";
import type { CallKind } from "./exit-code.ts";

export type PlacedTable = Exclude<FactTable, "totals" | "losses">;

/** The line being read, as the code that transcripts and streams share sees it. */
export interface Line {
  /** Its `uuid`, which copies of it keep. */
  readonly id: string;
  readonly time: number | undefined;
  /** It has been read before, so it adds no size, and an open call with one of its ids is another. */
  readonly repeated?: boolean;
  readonly options: ReadOptions;
  readonly out: Pick<Output, "unknownType">;
  /** The session's calls that await a result, by id. */
  readonly openCalls: Map<string, { key: string; kind: CallKind }>;
  /** Adds a row at this line's place in its session. */
  add<T extends PlacedTable>(table: T, key: string, facts: Facts[T]): void;
  /** Adds to what an earlier line said of a call. */
  amend(key: string, facts: Facts["toolCalls"]): void;
  /** Notes, once for the session, that it may lack rows. */
  lose(loss: Facts["losses"]): void;
}

/** Nearly every line holds one block, which then goes by the line's own id. */
export const blockKey = (line: Line, index: number): string =>
  index === 0 ? line.id : `${line.id}:${index}`;
