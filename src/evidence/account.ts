import type { Hole } from "../model/cell.ts";
import { type Blank, blankWith, type Gap, NO_GAPS } from "./blank.ts";
import type { GapKind, Provision } from "./provision.ts";

export interface Coverage {
  usable: number;
  applicable: number;
  /** What the other applicable records lack. */
  gaps: readonly Gap[];
}

/** A gap, with the blank that its cells share. */
interface Entry {
  gap: Gap;
  kind: GapKind;
  blank: Blank;
  earlier: Entry | undefined;
}

/** All that one run's ledger knows of one piece of evidence. */
export interface Account extends Coverage {
  off: boolean;
  /** Leads to its gaps of every kind. Most accounts have none, and so need no list. */
  latest: Entry | undefined;
  wanting: readonly Gap[] | undefined;
}

export const openAccount = (off: boolean): Account => ({
  usable: 0,
  applicable: 0,
  gaps: NO_GAPS,
  off,
  latest: undefined,
  wanting: undefined,
});

const NO_HINTS: readonly string[] = [];

/** The entry that a hole belongs to, which is made if it is the first of its like. */
export function entryFor(account: Account, provision: Provision, hole: Hole, kind: GapKind): Entry {
  const { cause, detail } = hole;
  const { scheme, evidence } = provision;
  for (let entry = account.latest; entry; entry = entry.earlier) {
    const { gap } = entry;
    const alike = entry.kind === kind && gap.cause === cause && gap.detail === detail;
    if (alike && gap.scheme.id === scheme.id) return entry;
  }
  const gap: Gap = {
    key: provision.keyOf(hole, kind),
    evidence,
    scheme,
    cause,
    detail,
    fix: hole.fix,
    loss: kind === "loss",
    lacking: 0,
    at: [],
    hints: NO_HINTS,
  };
  account.latest = { gap, kind, blank: blankWith([gap]), earlier: account.latest };
  return account.latest;
}
