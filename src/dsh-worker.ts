import { parentPort, workerData } from "node:worker_threads";
import { serve } from "./live/dsh/serve.ts";

if (parentPort) void serve(parentPort, workerData);
