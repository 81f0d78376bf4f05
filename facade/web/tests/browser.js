// Serves the repository on localhost and opens it in headless Chromium.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

function findBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("install Chromium, or set CHROMIUM to its path");
  return found;
}

/** Serves the repository. `onPost` is given the body of each POST request. */
export async function serve(onPost) {
  const server = createServer((request, response) => {
    if (request.method === "POST") return void text(request).then(onPost).finally(() => response.end());
    const { pathname } = new URL(request.url, "http://localhost");
    readFile(join(ROOT, pathname)).then(
      (body) => response.writeHead(200, { "content-type": TYPES[extname(pathname)] ?? "text/plain" }).end(body),
      () => response.writeHead(404).end(),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return server;
}

export function launchChromium() {
  return chromium.launch({ executablePath: findBrowser(), args: ["--enable-unsafe-webgpu", "--disable-gpu-watchdog"] });
}

export async function startBrowser() {
  const [server, browser] = await Promise.all([serve(), launchChromium()]);
  return {
    /**
     * Opens a page, runs `use` on it, and fails if the page reports an error meanwhile. `prepare` is given the page
     * before it loads, and `options` are those of its browser context.
     */
    async withPage(path, use, prepare, options) {
      const context = await browser.newContext({ viewport: { width: 1500, height: 780 }, ...options });
      const page = await context.newPage();
      page.setDefaultTimeout(180_000);
      const crashed = new Promise((_, reject) => page.on("pageerror", reject));
      try {
        await prepare?.(page);
        const url = `http://127.0.0.1:${server.address().port}/${path}`;
        return await Promise.race([crashed, page.goto(url).then(() => use(page))]);
      } finally {
        await context.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
