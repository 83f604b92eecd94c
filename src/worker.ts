import { parentPort, workerData } from "node:worker_threads";
import type { Briefing } from "./ingest/threads/messages.ts";
import { serve } from "./ingest/threads/serve.ts";
import { chooseFormats } from "./mapping/choose.ts";

const briefing: Briefing = workerData;
const { from, counting } = briefing;

const census = counting ? await import("./gate/census/log-census.ts") : undefined;
const counter = await census?.LogCensus.of(from);

if (parentPort) await serve(briefing, await chooseFormats(from), parentPort, counter);
