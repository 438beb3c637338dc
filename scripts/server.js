// A static file server with no special headers, as any host would be.

import { readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

/** @import { IncomingMessage, Server, ServerResponse } from "node:http" */

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/**
 * Answers requests under `base` with the files of `root`.
 * @param {string} root
 * @param {string} [base]
 * @returns {(request: IncomingMessage, response: ServerResponse) => Promise<void>}
 */
export function staticFiles(root, base = "/") {
  return async (request, response) => {
    try {
      const path = normalize(
        decodeURIComponent(new URL(request.url ?? "/", "http://host").pathname),
      );
      if (!path.startsWith(base)) throw new Error("outside the site");
      const file = join(root, path.slice(base.length), path.endsWith("/") ? "index.html" : "");
      const [body, { mtime }] = await Promise.all([readFile(file), stat(file)]);
      response.setHeader("last-modified", mtime.toUTCString());
      if (extname(file) === ".html") response.setHeader("cache-control", "no-cache");
      response
        .writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" })
        .end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  };
}

/**
 * @param {(request: IncomingMessage, response: ServerResponse) => unknown} handler
 * @param {number} [port] Any free one by default.
 * @param {string} [host]
 * @returns {Promise<{ server: Server, origin: string }>}
 */
export function listen(handler, port = 0, host = "127.0.0.1") {
  return new Promise((resolve, reject) => {
    const server = createServer(handler).on("error", reject);
    server.listen(port, host, () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ server, origin: `http://${host}:${address.port}` });
    });
  });
}
