import { PbfWriter } from "pbf";
import { TRACES_REQUEST } from "../../../src/input/otlp-protobuf-schema.ts";

function writeField(writer, number, type, value) {
  if (typeof type === "object") writer.writeMessage(number, () => write(writer, type, value));
  else if (type === "string") writer.writeStringField(number, value);
  else if (type === "id") writer.writeBytesField(number, Buffer.from(value, "hex"));
  else if (type === "time") writer.writeFixed64Field(number, Number(value));
  else writer.writeVarintField(number, value);
}

function write(writer, fields, message) {
  for (const [number, { name, type, repeated }] of Object.entries(fields)) {
    if (message[name] === undefined) continue;
    for (const value of repeated ? message[name] : [message[name]]) {
      writeField(writer, Number(number), type, value);
    }
  }
}

/** A request of `spans.ts` in protobuf. */
export function inProtobuf(request) {
  const writer = new PbfWriter();
  write(writer, TRACES_REQUEST, request);
  return Buffer.from(writer.finish());
}
