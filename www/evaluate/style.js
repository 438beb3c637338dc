// Importing this waits for the room's style sheet.

import { loadStyle } from "../ui/dom.js";

await loadStyle(import.meta.resolve("./evaluate.css"));
