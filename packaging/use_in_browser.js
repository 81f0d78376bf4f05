// `node use_in_browser.js SITE`, in a project that has installed wgcl and Vite, runs docs/browser.md's example under
// Vite's development server and from its build, then opens the unpacked playground in the folder SITE.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium, ROOT } from "../facade/web/tests/browser.js";

const vite = await import(pathToFileURL("node_modules/vite/dist/node/index.js"));
const [, example] = /```js\n(.*?)```/s.exec(await readFile(join(ROOT, "docs/browser.md"), "utf8"));
await writeFile("main.js", example);
await writeFile("index.html", '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.js"></script>');

const browser = await launchChromium();
const address = { host: "127.0.0.1", port: 0 };

async function visit(name, server, check) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const crashed = new Promise((_, reject) => page.on("pageerror", reject));
  await Promise.race([crashed, Promise.all([check(page), page.goto(server.resolvedUrls.local[0])])]);
  await page.close();
  await server.close();
  console.log(`${name} works`);
}

async function printsTheResult(page) {
  const message = await page.waitForEvent("console", (message) => message.type() === "log");
  assert.deepEqual(await message.args()[0].evaluate((array) => [...array]), [10, 20, 30]);
}

await visit("vite", await (await vite.createServer({ server: address })).listen(), printsTheResult);
await vite.build({ logLevel: "warn" });
await visit("vite build", await vite.preview({ preview: address }), printsTheResult);
const site = await vite.preview({ base: "/in/a/folder/", build: { outDir: process.argv[2] }, preview: address });
await visit("the playground", site, (page) => page.locator("#output", { hasText: "escapes after" }).waitFor());
await browser.close();
