// Serves target/site, on loopback unless --host says otherwise.

import { parseArgs } from "node:util";
import { fromRoot } from "./files.js";
import { listen, staticFiles } from "./server.js";

const { values } = parseArgs({ options: { port: { type: "string" }, host: { type: "string" } } });
const site = staticFiles(fromRoot("target/site"));
const { origin } = await listen(
  site,
  Number(values.port ?? process.env.PORT ?? 8080),
  values.host,
).catch((error) => {
  if (error.code === "EADDRINUSE" && !values.port) return listen(site, 0, values.host);
  console.error(`The site cannot be served: ${error.message}`);
  process.exit(2);
});
console.log(`Spyhop is at ${origin}/`);
