export { named, says, snake } from "../names.ts";
