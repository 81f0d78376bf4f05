import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { ROOT, startBrowser } from "./browser.js";

const browser = await startBrowser();
after(() => browser.close());

const inPage = (...script) => browser.withPage("facade/web/tests/pages/index.html", (page) => page.evaluate(...script));
const workload = (name) => inPage(async (name) => (await import("./workloads.js"))[name](), name);
const PLAYGROUND = "demos/playground/dist/index.html";
const screenshot = (page, name) => page.screenshot({ path: join(ROOT, "target/screenshots", `${name}.png`) });

test("the package is at most 1.5 MB gzipped", async (t) => {
  let bytes = 0;
  for (const folder of ["facade/web/dist", "facade/web/wasm"]) {
    for (const name of await readdir(join(ROOT, folder))) bytes += gzipSync(await readFile(join(ROOT, folder, name))).length;
  }
  t.diagnostic(`${bytes} bytes`);
  assert.ok(bytes <= 1_500_000);
});

test("the corpus passes through the Rust API, whose blocking calls give an error", async (t) => {
  const [summary, blocked] = await inPage(async () => {
    const corpus = await import("../built/corpus.js");
    await corpus.default();
    return [await corpus.run(false), corpus.block()];
  });
  t.diagnostic(summary);
  assert.match(blocked, /block/);
});

test("inversion, in a page and in a worker", async () => {
  const inWorker = () => new Promise((resolve) => (new Worker("worker.js", { type: "module" }).onmessage = (e) => resolve(e.data)));
  for (const error of [await workload("inversion"), await inPage(inWorker)]) assert.ok(error < 1e-4, error);
});

test("polling", async () => {
  assert.deepEqual(await workload("polling"), { startedComplete: false, last: "complete", right: true, ordered: true });
});

test("a memory budget", async () => {
  const result = await workload("budget");
  assert.ok(result.right && result.peak <= 4 << 20 && result.spills > 0 && result.live === 0, JSON.stringify(result));
});

test("relaxation", async () => {
  assert.ok((await workload("relaxation")) < 1e-5);
});

test("channels: 1,000 rounds through autorun units, and a deadlock", async () => {
  const [rounds, failure] = await Promise.all([workload("pipeline"), workload("deadlock")]);
  assert.equal(rounds, 1000);
  assert.match(failure, /deadlock.*kernel take waits to read from channel c, which is empty/);
});

test("every kind of argument", async () => {
  assert.deepEqual(await workload("argumentKinds"), { result: [10, 20, 1, 2, 3, -4, 0.5, 6, 7], printed: "-1\n" });
});

test("SPIR-V, with a specialisation constant", async () => {
  const module = execFileSync("spirv-as", [join(ROOT, "facade/api/tests/api/collatz.spvasm"), "-o", "-"]);
  const steps = await inPage(async (bytes) => (await import("./workloads.js")).collatz(bytes), [...module]);
  assert.deepEqual(steps, [0, 42, 666]);
});

test("mistakes throw errors that say what is wrong", async () => {
  const thrown = await workload("mistakes");
  const wanted = {
    build: /^BuildError .*"line":2,"column":3.*undeclared identifier 'x'/,
    nesting: /^BuildError .*nested more than/,
    count: /^TypeError .*k\(p, i\) was given 1/,
    type: /^TypeError .*int\* p.*Float32Array/,
    range: /^RangeError .*uint i.*-1/,
    group: /^WgclError CL_INVALID_WORK_GROUP_SIZE/,
    released: /^WgclError CL_INVALID_MEM_OBJECT/,
    size: /^WgclError CL_INVALID_VALUE/,
    budget: /^RangeError .*memoryBudget/,
    filter: /^TypeError .*'cubic' is no filter/,
    whenCorrect: /^$/,
    bounds: /^out of bounds write .*source.cl:2/,
    console: /^wgcl: out of bounds write/,
  };
  for (const [name, pattern] of Object.entries(wanted)) assert.match(thrown[name], pattern);
});

test("a kernel that the browser refuses fails alone", async () => {
  assert.deepEqual(await workload("refusedPipeline"), [1, "CL_OUT_OF_RESOURCES", 2, "CL_OUT_OF_RESOURCES"]);
});

test("a submission that the browser refuses delivers no bytes", async () => {
  assert.deepEqual(await workload("refusedSubmission"), [1, "CL_OUT_OF_RESOURCES"]);
});

test("finishing waits for the GPU", async () => {
  assert.ok(await workload("slowGpu"));
});

test("a kernel can use all of the local memory", async () => {
  assert.ok(await workload("allLocalMemory"));
});

test("nesting up to the limit fits the stack", async () => {
  assert.equal(await workload("deepNesting"), 4);
});

async function outcome(page) {
  await page.locator("#status", { hasText: /Done|Failed/ }).waitFor();
  const output = await page.textContent("#output");
  assert.equal(await page.textContent("#status"), "Done", output);
  return output;
}

function countColours(page) {
  return page.$eval("#picture", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
}

for (const [name, pattern] of Object.entries({
  mandelbrot: /The corner -0.748\d,0.109\d escapes/,
  nbody: /1024 bodies/,
  relaxation: /centre is at 0\.[01]/,
  inversion: /inverse: \d\.\de-[6-9]/,
  filter: /^$/,
})) {
  test(`the playground runs ${name}`, () =>
    browser.withPage(`${PLAYGROUND}#${name}`, async (page) => {
      assert.match(await outcome(page), pattern);
      assert.ok(name === "inversion" || (await countColours(page)) > 20);
      assert.match(await page.textContent("#figures"), /Run[\d.]+ ms.*Pool, peak[1-9]/);
      await screenshot(page, name);
    }));
}

async function retype(page, editor, text) {
  await page.click(`#show-${editor}`);
  await page.click(`#${editor} .cm-content`);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("the playground marks an error, then runs the mended kernel", () =>
  browser.withPage(`${PLAYGROUND}#inversion`, async (page) => {
    await outcome(page);
    const source = (name) => `kernel void square(global int *x) {\n  int i = get_global_id(0);\n  x[i] = ${name} * i;\n  if (i == 3) printf("<b>%d</b>\\n", i);\n}`;
    await retype(page, "kernel", source("index"));
    assert.equal(await page.textContent("#kernel .cm-lintRange-error"), "index");
    assert.match(await page.textContent("#log"), /kernel.cl:3:10: error: use of undeclared identifier/);
    await screenshot(page, "error");
    await retype(page, "kernel", source("i"));
    await page.locator("#wgsl:not(.stale)", { hasText: "fn square" }).waitFor();
    await retype(page, "host", "const x = buffer(Int32Array, 4); queue.launch(kernels.square, 4, x); print(await queue.read(x));");
    await page.click("#run");
    await page.locator("#output", { hasText: "0,1,4,9" }).waitFor();
    assert.match(await outcome(page), /<b>3<\/b>/);
  }));

test("the benchmark page checks its workloads, and saves what `wgcl bench --merge` reads", () =>
  browser.withPage("demos/playground/dist/bench.html?only=launch_and_read&only=histogram", async (page) => {
    await page.selectOption("#scale", "small");
    await page.click("#run");
    await page.locator("#status", { hasText: /Done|Failed/ }).waitFor();
    assert.match(await page.textContent("#rows"), /^launch_and_read[\d.]+ .?s.*righthistogram.*right$/);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    const saved = JSON.parse(await readFile(await download.path()));
    const released = JSON.parse(await readFile(join(ROOT, "facade/cli/tests/cli/format-1/browser.json")));
    const shape = (results) => [results, results.platforms[0], results.workloads[0], results.workloads[0].results[0]].map(Object.keys);
    assert.deepEqual(shape(saved), shape(released));
    assert.deepEqual([saved.platforms[0].name, saved.scale], ["wgcl on WebGPU", "small"]);
    await screenshot(page, "bench");
  }));

test("without WebGPU the playground says so and still translates", () =>
  browser.withPage(
    PLAYGROUND,
    async (page) => {
      await page.locator("#wgsl", { hasText: "@group(0)" }).waitFor();
      assert.match(await page.textContent("#notice"), /no WebGPU/);
      assert.ok(await page.isDisabled("#run"));
      await screenshot(page, "no-webgpu");
    },
    () => delete Navigator.prototype.gpu,
  ));
