// Opens a page in headless Firefox. FIREFOX names the browser's binary.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PREFERENCES = {
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  // Firefox's own background requests go nowhere.
  "network.dns.disabled": true,
  "network.connectivity-service.enabled": false,
  "network.captive-portal-service.enabled": false,
};

/** Keeps the page open until `done` resolves, and fails if Firefox ends first. */
export async function visitInFirefox(url, done, stderr = "ignore") {
  const profile = await mkdtemp(join(tmpdir(), "wgcl-firefox-"));
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  await writeFile(join(profile, "user.js"), lines.join(""));
  // The binary may be a script that starts the browser, so it gets a process group, which is ended as a whole.
  const args = ["--headless", "--no-remote", "--profile", profile, url];
  const firefox = spawn(process.env.FIREFOX ?? "firefox", args, { detached: true, stdio: ["ignore", "ignore", stderr] });
  const exited = once(firefox, "exit");
  const stop = () => process.kill(-firefox.pid);
  process.once("SIGINT", stop);
  try {
    await Promise.race([done, exited.then(([code]) => Promise.reject(new Error(`Firefox ended with status ${code}`)))]);
    stop();
    await exited;
  } finally {
    process.off("SIGINT", stop);
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
