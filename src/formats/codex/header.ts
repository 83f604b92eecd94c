import { asId, count, name, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import type { MissingReason } from "../../model/cell.ts";
import { NO_PARENT } from "../../model/cell.ts";
import type { SessionFacts } from "../../model/facts.ts";

/** What a `session_meta` says of its thread. */
export interface RolloutHeader {
  id: string;
  facts: SessionFacts;
  /** The thread whose history this one may begin with. */
  source?: string;
  /** Its file begins with a copy of that history. */
  copies?: boolean;
  /** It goes on from a history that stays in the source's file. */
  refers?: boolean;
  /** It is a later rollout of a thread that was taken back to an earlier turn. */
  reverted?: boolean;
  /** The ordinal that a fork goes on from. */
  startsAt?: number;
  /** The ordinal of its first record that is no copy. */
  ownFrom?: number;
  /** When its id was minted, if ids can be trusted to tell. */
  born?: number;
  /** The record itself is lost, so the thread may have any source. */
  missing?: true;
}

const UUID_V7 = /^([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-/;
const UUID_IN_FILE_NAME = /rollout-[^/\\]*([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})[^/\\]*$/;
const TWO_IDS_IN_FILE_NAME = /-[0-9a-f]{12}_[0-9a-f]{8}-[^/\\]*$/;
const CLOCKS_AGREE_MS = 60_000;

const NO_HEADER: MissingReason = { cause: "lost", detail: "the rollout's first record is missing" };

/** Thread and turn ids are version 7 UUIDs, which begin with the time of their making. */
export function mintedAt(id: string | undefined): number | undefined {
  const digits = id === undefined ? null : UUID_V7.exec(id);
  return digits ? Number.parseInt(`${digits[1]}${digits[2]}`, 16) : undefined;
}

function identify(id: string | undefined, file: string): Pick<RolloutHeader, "id" | "facts"> {
  const known = id ?? UUID_IN_FILE_NAME.exec(file)?.[1];
  return known === undefined
    ? { id: file, facts: { anonymous: true, piece: true } }
    : { id: known, facts: {} };
}

/**
 * For a rollout whose first record is lost. It is kept apart from the rest of its thread, since it
 * may begin in the middle of a response.
 */
export function missingHeader(file: string): RolloutHeader {
  const born = mintedAt(identify(undefined, file).id);
  return {
    id: file,
    facts: { anonymous: true, piece: true, parent: NO_HEADER },
    missing: true,
    born,
  };
}

/** Whether a file's first header is the copy of an older thread's, its own having been lost. */
export function isCopiedHeader(header: RolloutHeader, record: JsonObject, file: string): boolean {
  // Only a fork's ordinals start above zero.
  const ordinal = count(record.ordinal);
  if (ordinal !== undefined) return ordinal !== (header.refers ? (header.startsAt ?? ordinal) : 0);
  const named = missingHeader(file).born;
  if (named === undefined || header.born === undefined) return false;
  return header.born < named && named <= (time(record.timestamp) ?? 0);
}

export function readHeader(meta: JsonObject, file: string): RolloutHeader {
  const { id, facts } = identify(asId(meta.id), file);
  const { subagent } = object(meta.source);
  const spawn = object(object(subagent).thread_spawn);
  const parent = asId(meta.parent_thread_id) ?? asId(spawn.parent_thread_id);
  const base = asId(object(meta.history_base).thread_id);
  // A child that inherits its parent's context has this id too.
  const forkedFrom = asId(meta.forked_from_id);
  const reverted =
    (base !== undefined && (base === id || forkedFrom === undefined)) ||
    TWO_IDS_IN_FILE_NAME.test(file);
  const isChild = parent !== undefined || subagent !== undefined;
  const startsAt =
    count(object(meta.history_base).end_ordinal_exclusive) ??
    count(meta.forked_from_ordinal_exclusive);
  const refers = base !== undefined || (startsAt !== undefined && !isChild);
  // Codex starts these itself, to review work or to judge a request for approval.
  const helper = name(subagent) ?? name(object(subagent).other);
  const born = mintedAt(id);
  const lag = Math.abs((time(meta.timestamp) ?? Number.NaN) - (born ?? Number.NaN));
  return {
    id,
    facts: {
      ...facts,
      version: name(meta.cli_version),
      cwd: name(meta.cwd),
      parent: parent ?? (isChild ? NO_PARENT : null),
      forkOf: isChild ? undefined : forkedFrom,
      agent: name(spawn.agent_role) ?? helper,
      spawnCall: helper === undefined ? undefined : null,
      background: isChild || undefined,
    },
    source: forkedFrom ?? base ?? parent,
    copies: forkedFrom !== undefined && !refers,
    refers,
    reverted,
    startsAt: refers ? startsAt : undefined,
    ownFrom: count(meta.subagent_history_start_ordinal),
    born: lag < CLOCKS_AGREE_MS ? born : undefined,
  };
}
