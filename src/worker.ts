import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { formatFrom } from "./audit/load-formats.ts";
import type { WorkerData } from "./ingest/threads/messages.ts";
import { serve } from "./ingest/threads/serve.ts";

async function start(setup: WorkerData, port: MessagePort): Promise<void> {
  const formats = await Promise.all(setup.formats.map(formatFrom));
  const counter = setup.counting ? (await import("./gate/fields/stats.ts")).countFields : undefined;
  await serve(setup, formats, port, counter);
}

if (parentPort) void start(workerData, parentPort);
