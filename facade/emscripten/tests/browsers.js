// Runs jobs in headless Chromium or Firefox. pages/run.js says what a job is.

import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ROOT, launchChromium, serve } from "../../web/tests/browser.js";
import { visitInFirefox } from "../../web/tests/visit-firefox.js";

/** A program that hangs must fail its test. */
const PATIENCE_MS = 10 * 60_000;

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

  firefox: visitInFirefox,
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
