import { on } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { Auditor } from "../../audit/auditor.ts";
import { loadSettings } from "../../config/settings.ts";
import { Feed } from "../../ingest/feed.ts";
import type { JsonObject } from "../../input/json.ts";
import { remembered } from "../../model/collections.ts";
import { renderFrom } from "../../report/render.ts";
import { PLAIN } from "../../report/terminal.ts";
import { writeWholeFile } from "../../report/write-file.ts";
import { auditSoFar, LiveView } from "../view/live-view.ts";
import { Throttle } from "../view/throttle.ts";
import type { AuditThreadData, AuditThreadReply, AuditThreadRequest } from "./config.ts";

/** Reads a session's rows. It is cited by its id, and an event at line `seq + 2` as in its file. */
function sessionReader({ log }: Auditor, session: string): (record: JsonObject) => void {
  const feed = new Feed(log, session);
  let line = 1;
  return (record) => {
    if (typeof record.seq === "number") line = record.seq + 2;
    feed.record(record, line);
    log.packIfFull();
  };
}

/** The auditing thread's work: it serves the plugin's requests until it is told to close. */
export async function serve(
  port: MessagePort,
  { config, terminal }: AuditThreadData,
): Promise<void> {
  const reply = (message: AuditThreadReply) => port.postMessage(message);
  const write = (text: string) => reply({ kind: "text", text });
  const { questions, only, set, prices, tools, labels } = await loadSettings(config.settings);
  const auditor = await Auditor.create({
    from: "dsh",
    questions,
    only,
    set,
    prices,
    tools,
    labels,
  });
  const view = new LiveView({ terminal, write }, auditor, { events: true });
  const throttle = new Throttle(() => view.draw(auditor));
  const readers = new Map<string, ReturnType<typeof sessionReader>>();
  let reported = 0;

  const report = async () => {
    throttle.flush();
    const audit = auditor.log.records > reported && auditSoFar(auditor);
    if (!audit) return;
    reported = auditor.log.records;
    const { format, output } = config;
    const { text } = await renderFrom({ audit, auditor }, format, output ? PLAIN : terminal);
    if (output) writeWholeFile(output, text);
    else write(`\n${text}`);
  };

  for await (const [request] of on(port, "message") as AsyncIterable<[AuditThreadRequest]>) {
    if (request.kind !== "records") {
      await report();
      if (request.kind === "close") return;
      continue;
    }
    const read = remembered(readers, request.session, (session) => sessionReader(auditor, session));
    for (const record of request.records) read(record);
    if (config.live) throttle.request();
  }
}
