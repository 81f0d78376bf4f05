// Runs clFFT's own tests in each browser. Arguments are GoogleTest filters to use in place of the usual ones.

import { BROWSERS, runJobs } from "../browsers.js";

// The larger transforms take too long on a software adapter.
const SIZES = ["single.small_*", "single.normal_1D*", "double.small_1D*"];
const USUAL = ["clfft_UnitTest.*", ...SIZES.flatMap((size) => [`*pow2_${size}`, `*pow3_${size}`])];

const program = "/target/web-c/clfft-build/clfft-tests.js";
const filters = process.argv.length > 2 ? process.argv.slice(2) : USUAL;
const jobs = filters.map((name) => ({ name, program, args: [`--gtest_filter=${name}`, "--gtest_brief=1"] }));
const passed = ({ status, stdout }) => status === 0 && /PASSED +\] [1-9]/.test(stdout);

for (const browser of BROWSERS) {
  const show = ({ name, status, stdout, stderr }) => console.log(`${browser}, ${name}: status ${status}\n${stdout}${stderr}`);
  const outcomes = await runJobs(browser, jobs, show);
  const failed = filters.filter((name) => !outcomes.has(name) || !passed(outcomes.get(name)));
  if (failed.length > 0) {
    console.error(`In ${browser}, these failed or never ended: ${failed.join(" ")}`);
    process.exitCode = 1;
  }
}
