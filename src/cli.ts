import { tuneEngine } from "./cli/engine.ts";
import { main } from "./cli/program.ts";

tuneEngine();
void main(process.argv);
