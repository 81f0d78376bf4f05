// Runs the corpus in headless Firefox. FIREFOX names the browser's binary.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "./browser.js";

const TIMEOUT_MS = 20 * 60_000;
const PREFERENCES = {
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  // Firefox's own background requests go nowhere.
  "network.dns.disabled": true,
  "network.connectivity-service.enabled": false,
  "network.captive-portal-service.enabled": false,
};

const profile = await mkdtemp(join(tmpdir(), "wgcl-firefox-"));
const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
await writeFile(join(profile, "user.js"), lines.join(""));

let report;
const reported = new Promise((resolve) => (report = resolve));
const server = await serve((body) => report(JSON.parse(body)));
const url = `http://127.0.0.1:${server.address().port}/facade/web/tests/pages/corpus.html`;
const args = ["--headless", "--no-remote", "--profile", profile, url];
// The binary may be a script that starts the browser, so it gets a process group, which is ended as a whole.
const firefox = spawn(process.env.FIREFOX ?? "firefox", args, { detached: true, stdio: ["ignore", "ignore", "inherit"] });
const exited = once(firefox, "exit").then(([code]) => `Firefox ended with status ${code}`, String);
exited.then((summary) => report({ passed: false, summary }));
process.on("SIGINT", () => report({ passed: false, summary: "Interrupted" }));
const timer = setTimeout(() => report({ passed: false, summary: "Firefox gave no result in time" }), TIMEOUT_MS);

const { passed, summary } = await reported;
console.log(summary);
clearTimeout(timer);
if (firefox.pid && firefox.exitCode === null && firefox.signalCode === null) process.kill(-firefox.pid);
await exited;
server.close();
server.closeAllConnections();
await rm(profile, { recursive: true, force: true, maxRetries: 5 });
process.exitCode = passed ? 0 : 1;
