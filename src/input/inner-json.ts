import { unescaped } from "./escapes.ts";
import { Window } from "./scan/bytes.ts";
import { RawText } from "./scan/raw-text.ts";
import { Scanner } from "./scan/scanner.ts";
import { Selection } from "./scan/selection.ts";
import { ScanError } from "./scan/walker.ts";
import type { Text } from "./text.ts";
import { Utf8Text } from "./utf8-text.ts";

function utf8Of(text: Text): Buffer {
  if (text instanceof Utf8Text) return text.bytes;
  const bytes = text instanceof RawText ? unescaped(text.window, text.start, text.end) : undefined;
  return bytes ?? Buffer.from(text.toString());
}

/**
 * The JSON object, array or string that a text holds, or `undefined` if it holds none. It is read as
 * a record is under a `bulk` path, so a long string in it may come as a `Text`.
 */
export function innerJson(text: Text): unknown {
  const bytes = utf8Of(text);
  try {
    const scanner = new Scanner(new Window(bytes), 1);
    const value = scanner.take(scanner.skipSpace(0), Selection.LAZILY);
    return scanner.skipSpace(scanner.end) === bytes.length ? value : undefined;
  } catch (error) {
    if (error instanceof ScanError) return undefined;
    throw error;
  }
}
