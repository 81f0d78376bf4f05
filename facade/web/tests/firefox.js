// Runs the corpus in headless Firefox.

import { serve } from "./browser.js";
import { visitInFirefox } from "./visit-firefox.js";

const TIMEOUT_MS = 20 * 60_000;

let report;
const reported = new Promise((resolve) => (report = resolve));
const server = await serve((body) => report(JSON.parse(body)));
const timer = setTimeout(() => report({ passed: false, summary: "Firefox gave no result in time" }), TIMEOUT_MS);
try {
  await visitInFirefox(`http://127.0.0.1:${server.address().port}/facade/web/tests/pages/corpus.html`, reported, "inherit");
} finally {
  clearTimeout(timer);
  server.close();
  server.closeAllConnections();
}

const { passed, summary } = await reported;
console.log(summary);
process.exitCode = passed ? 0 : 1;
