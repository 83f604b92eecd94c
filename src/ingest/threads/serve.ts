import type { MessagePort } from "node:worker_threads";
import type { Format } from "../../formats/format.ts";
import { UserError } from "../../model/user-error.ts";
import { takeParcel } from "../../runs/packing/parcel.ts";
import { MOST_LOOSE } from "../../runs/store.ts";
import { type FieldCounter, Log } from "../log.ts";
import { Board } from "./board.ts";
import { accountOf, type Briefing, type Message } from "./messages.ts";
import { TaskReader } from "./task-reader.ts";

/** A worker's whole life: it reads tasks until none is left, and sends what it finds. */
export async function serve(
  { tasks, board, showContent, tools, withoutFields }: Briefing,
  formats: readonly Format[],
  port: Pick<MessagePort, "postMessage">,
  counter?: FieldCounter,
): Promise<void> {
  const log = new Log({ formats, showContent, tools, withoutFields, counter });
  const send = (message: Message, transfer: ArrayBuffer[] = []) =>
    port.postMessage(message, transfer);
  const sendParcels = (all: boolean) => {
    for (const [{ id }, store] of log.stores) {
      if (!all && store.loose < MOST_LOOSE) continue;
      const parcel = takeParcel(store);
      store.sessions.clear();
      send({ kind: "parcel", format: id, parcel }, [parcel.bytes.buffer, parcel.origins.buffer]);
    }
  };

  try {
    await new TaskReader(log, new Board(board), () => sendParcels(false)).readAll(tasks);
    sendParcels(true);
    send({ kind: "done", account: accountOf(log) });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    send({ kind: "refused", message: error.message });
  }
}
