import { asId, name } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { under, words } from "../declare.ts";
import type { Format } from "../format.ts";
import { Chat, reportUnwrittenCalls, type SilentResponse } from "./chat.ts";
import { DOCUMENT, GEMINI_CLI, JOURNAL } from "./schemes.ts";
import { TOOLS } from "./tools.ts";

const MESSAGE_FIELDS = [
  ...words("id type timestamp model tokens content[].functionResponse.id"),
  ...under("toolCalls[]", ["id", "name", "status", "timestamp", "agentId"]),
  ...under("toolCalls[].resultDisplay", ["filePath", "isSubagentProgress"]),
];

const MESSAGE_BULK = words(`content thoughts[].description toolCalls[].args toolCalls[].result
    toolCalls[].resultDisplay`);

/** A message is a record of its own, or one of a list. */
const anywhere = (paths: readonly string[]): string[] =>
  ["", "messages[].", "$set.messages[]."].flatMap((list) => paths.map((path) => list + path));

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const MOVED = {
  cause: "absent",
  detail: "a subagent's chat is not in its parent's folder",
} as const;

const isHeader = (record: JsonObject): boolean =>
  record.type === undefined && (record.sessionId !== undefined || record.projectHash !== undefined);

/** A subagent's file does not name its parent: only the folder that holds it does. */
function identify(header: JsonObject, file: string) {
  const [fileName = "", folder = "", above] = file.split(/[\\/]/).reverse();
  const mainLike = fileName.startsWith("session-");
  const nested = !mainLike && (above === "chats" || UUID.test(folder));
  const isChild = header.kind === "subagent" || (header.kind === undefined && nested);
  const own = asId(header.sessionId) ?? (nested ? name(fileName.split(".")[0]) : undefined);
  const scheme = (Array.isArray(header.messages) ? DOCUMENT : JOURNAL).id;
  const holder = nested ? folder : MOVED;
  const parent = isChild ? holder : undefined;
  if (own === undefined) {
    return { id: file, facts: { scheme, parent, anonymous: true, piece: true } as const };
  }
  // A subagent that is filed beside the main chats may carry its parent's id.
  const borrowed = isChild && (mainLike || own === parent);
  return { id: borrowed ? `${own}/${fileName}` : own, facts: { scheme, parent } };
}

/** The chats that Gemini CLI saves: a journal of changes to a list of messages, or that list. */
export const geminiCli: Format<SilentResponse> = {
  id: "gemini-cli",
  title: "Gemini CLI chat",
  schemes: [JOURNAL, DOCUMENT],
  producers: [GEMINI_CLI],
  usualProducer: GEMINI_CLI.name,
  tools: TOOLS,
  fields: [
    ...words(`sessionId projectHash startTime lastUpdated kind $set.sessionId $patch.removeIds
      $rewindTo`),
    ...anywhere(MESSAGE_FIELDS),
  ],
  bulk: ["summary", "$set.summary", ...anywhere(MESSAGE_BULK)],
  childrenHaveOwnFiles: true,
  homes: [".gemini/tmp"],
  recognises: (record) =>
    (isHeader(record) && (record.projectHash !== undefined || record.lastUpdated !== undefined)) ||
    (record.type === "gemini" && record.id !== undefined),
  open(out) {
    let chat: Chat | undefined;
    return (record) => {
      const header = isHeader(record) ? record : undefined;
      if (header || !chat) {
        const { id, facts } = identify(header ?? {}, out.file);
        const session = out.session(id, facts);
        if (chat?.session !== session) chat = new Chat(session, out);
        if (!header) session.lose({ cause: "lost", detail: "the start of the chat is missing" });
      }
      if (header) chat.readList(header);
      else if (isObject(record.$set)) chat.set(record.$set);
      else chat.read(record);
    };
  },
  resolve: reportUnwrittenCalls,
};
