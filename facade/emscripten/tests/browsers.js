// Runs jobs in headless Chromium or Firefox. pages/run.js says what a job is.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT, launchChromium, serve } from "../../web/tests/browser.js";

/** A program that hangs must fail its test. */
const PATIENCE_MS = 10 * 60_000;

const FIREFOX_PREFERENCES = {
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  // Firefox's own background requests go nowhere.
  "network.dns.disabled": true,
  "network.connectivity-service.enabled": false,
  "network.captive-portal-service.enabled": false,
};

/** Each keeps a page open until `done` resolves. */
const VISITORS = {
  async chromium(url, done) {
    const browser = await launchChromium();
    try {
      const page = await browser.newPage();
      await page.goto(url);
      await done;
    } finally {
      await browser.close();
    }
  },

  async firefox(url, done) {
    const profile = await mkdtemp(join(tmpdir(), "wgcl-firefox-"));
    const lines = Object.entries(FIREFOX_PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
    await writeFile(join(profile, "user.js"), lines.join(""));
    // The binary may be a script that starts the browser, so it gets a process group, which is ended as a whole.
    const args = ["--headless", "--no-remote", "--profile", profile, url];
    const firefox = spawn(process.env.FIREFOX ?? "firefox", args, { detached: true, stdio: "ignore" });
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
  },
};

export const BROWSERS = process.env.BROWSERS?.split(",") ?? Object.keys(VISITORS);

/** Runs the jobs in order, and gives their outcomes by name. Those after a hang are missing. */
export async function runJobs(browser, jobs, onOutcome) {
  const [outcomes, list] = [new Map(), `/target/web-c/jobs-${process.pid}.json`];
  await writeFile(join(ROOT, list), JSON.stringify(jobs));
  let finish;
  const done = new Promise((resolve) => (finish = resolve));
  const timer = setTimeout(finish, PATIENCE_MS);
  const server = await serve((body) => {
    const outcome = JSON.parse(body);
    outcomes.set(outcome.name, outcome);
    onOutcome?.(outcome);
    timer.refresh();
    if (outcomes.size === jobs.length) finish();
  });
  try {
    await VISITORS[browser](`http://127.0.0.1:${server.address().port}/facade/emscripten/tests/pages/index.html?jobs=${list}`, done);
  } finally {
    clearTimeout(timer);
    server.close();
    server.closeAllConnections();
    await rm(join(ROOT, list));
  }
  return outcomes;
}
