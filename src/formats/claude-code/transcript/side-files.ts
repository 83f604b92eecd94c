import { basename, resolve } from "node:path";
import type { Builder } from "../../../builder/builder.ts";
import { orderAt } from "../../../builder/cursor.ts";
import { asId, name, object, time } from "../../../builder/values.ts";
import type { Decoder } from "../../../input/decoder.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import type { Purpose } from "../../../model/facts.ts";
import { childSession } from "../line.ts";
import { purposeOf, usageOf } from "../usage.ts";
import type { SessionCursor } from "./cursor.ts";
import { keep, type TranscriptNote } from "./notes.ts";

const IN_SUBAGENTS = /([^\\/]+)[\\/]subagents[\\/](?:.*[\\/])?(?:agent-([^\\/.]+))?[^\\/]*$/;
const SAVED_OUTPUT = /([\da-f-]{36})[\\/]tool-results[\\/]([^\\/]+)$/;

/** The `agentId` of the lines that record side calls, which is no subagent. */
export const SIDE_CALLS = "model-calls";

/** For lines that name no session: the files of one are called after it, or lie in a folder that is. */
export function idsInPath(file: string): { root: string; agentId?: string } {
  const [, root = basename(file).replace(/\.jsonl.*$/, ""), agentId] =
    IN_SUBAGENTS.exec(resolve(file)) ?? [];
  return { root, agentId };
}

export const isMetaFile = (file: string): boolean => /agent-[^\\/]+\.meta\.json$/.test(file);

export const isSavedOutput = (file: string): boolean =>
  file.includes("tool-results") && SAVED_OUTPUT.test(resolve(file));

/** A saved output is any text at all, perhaps a log, so it is only ever reduced to a digest. */
export const savedOutputs: Decoder = {
  claims: (_head, file) => isSavedOutput(file),
  async read(chunks, sink) {
    const hash = (await import("node:crypto")).createHash("sha1");
    for await (const chunk of chunks) hash.update(chunk);
    sink.record({ savedOutputDigest: hash.digest("hex") }, 1);
  },
};

export function readSavedOutput(record: JsonObject, out: Builder<TranscriptNote>): void {
  const [, root, name] = SAVED_OUTPUT.exec(resolve(out.file)) ?? [];
  if (root === undefined || name === undefined || !record.savedOutputDigest) return;
  const result = fingerprint(record.savedOutputDigest);
  keep(out, root, { kind: "saved", session: root, id: name, result });
}

export function readMeta(record: JsonObject, out: Builder<TranscriptNote>): void {
  const { root, agentId } = idsInPath(out.file);
  if (agentId === undefined) return;
  const parent = asId(record.parentAgentId);
  keep(out, root, {
    id: agentId,
    kind: "meta",
    session: childSession(root, agentId),
    parent: parent === undefined ? root : childSession(root, parent),
    callId: asId(record.toolUseId),
    agentType: name(record.agentType),
  });
}

/** Reads the record of side calls, where the line of an answer descends from that of its request. */
export function sideCallReader(): (record: JsonObject, root: SessionCursor) => void {
  const asked = new Map<unknown, { model?: string; time?: number; purpose?: Purpose }>();
  return (record, root) => {
    const { sent, came, source } = object(record.attachment);
    const now = time(record.timestamp);
    const purpose = name(source) === undefined ? undefined : purposeOf(name(source));
    const request = sent
      ? { model: name(object(sent).model), time: now, purpose }
      : asked.get(record.parentUuid);
    asked.delete(record.parentUuid);
    if (!came) {
      if (request) asked.set(record.uuid, request);
      return;
    }
    const { usage, stop_reason } = object(came);
    const id = asId(record.uuid) ?? String(now);
    const order = now === undefined ? undefined : orderAt(now);
    const facts = {
      ...usageOf(object(usage), name(stop_reason) !== undefined),
      ...request,
      purpose: purpose ?? request?.purpose,
      endTime: now,
    };
    root.note({ kind: "side-call", facts }, id, { order, time: now });
  };
}
