import { EVIDENCE_IDS, type EvidenceId } from "../model/evidence.ts";

/** A piece of evidence, by its place in `EVIDENCE_IDS`. */
export type Slot = number & { readonly brand: "slot" };

/** Every cell names its evidence, as `OF["tool-name"]`, and a slot needs no look-up by that name. */
export const OF = Object.fromEntries(EVIDENCE_IDS.map((id, slot) => [id, slot])) as Readonly<
  Record<EvidenceId, Slot>
>;
