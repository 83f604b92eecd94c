import type { ReadOptions } from "../../formats/format.ts";
import type { Cell } from "../../model/cell.ts";
import type { MappedEvent, Reading } from "./event.ts";
import type { Thread } from "./thread.ts";

export interface FileReading extends Reading {
  options: ReadOptions;
  /** Runs an action once the file has shown a result that is not empty. */
  whenResultsShow: (action: () => void) => void;
  resultShown: () => void;
}

/** One event on its way to becoming rows. */
export interface Writing extends FileReading {
  event: MappedEvent;
  thread: Thread;
  /** The same for every copy of the event. */
  key: string;
  placed: { order?: Cell<number>; time?: Cell<number>; turn?: Cell<string> };
  /** The key of the model call whose record holds this event. */
  response: string | undefined;
}
