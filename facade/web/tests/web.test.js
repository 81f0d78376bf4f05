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

test("an argument of the wrong kind is named, with what is wanted", async () => {
  const thrown = await inPage(async () => (await import("./arguments.js")).refused());
  const wanted = {
    kernel: /^TypeError: the first argument must be a kernel from program.kernel\(\), not undefined/,
    range: /^TypeError: the range must be .*, not { globalSize }/,
    negative: /^RangeError: 'local' takes whole numbers.*-1/,
    bufferForInt: /^TypeError: argument 'int n' of k: it takes a number, not a buffer/,
    nullForInt: /it takes a number, not null/,
    arrayForPointer: /'int\* p' of k: it takes a buffer .*, not an Int32Array/,
    imageForPointer: /it takes a buffer .*, not an image/,
    lanes: /'float2 v' of k: it takes an array of 2 numbers, not an array of 3/,
    localBytes: /^RangeError: .*localBytes must be a number of bytes, not NaN/,
    halves: /it takes a buffer of Int32Array, not one of Float16Array/,
    plainArray: /^TypeError: a buffer's data must be a typed array.*, not a plain array/,
    noLength: /needs a length/,
    unawaited: /write's data must be .*, not a promise, which needs an await/,
    read: /read's source must be a buffer or an image, not an Int32Array/,
    event: /waitFor's argument must be an event/,
    order: /'rgb' is no channel order; use one of r, rg, rgba, bgra/,
    image: /image's argument must be { size, .*, not { width, height }/,
    options: /'options' must be a string, not a plain array/,
  };
  assert.deepEqual(Object.keys(thrown), Object.keys(wanted));
  for (const [name, pattern] of Object.entries(wanted)) assert.match(thrown[name], pattern);
});

test("an unknown key or a typed array of another kind warns once, and the call goes on", async () => {
  const { result, warnings } = await inPage(async () => (await import("./arguments.js")).doubtful());
  assert.deepEqual(result, [0x3f800000 + 2, 2]);
  assert.deepEqual(warnings, [
    "wgcl: 'chek' is ignored in createContext's options, whose keys are memoryBudget, check, onPrint, onMessage",
    `wgcl: build's options must be { options, headers, name, specialize }, so the string "-DN=2" is ignored`,
    "wgcl: write copies the bits of Float32Array into Int32Array elements, without converting the values",
    "wgcl: 'localSize' is ignored in the range, whose keys are global, local, offset",
  ]);
});

test("a module that a bundler has moved gets advice, and load() mends it", () =>
  browser.withPage("facade/web/tests/pages/index.html", async (page) => {
    await page.route("**/wgcl_web_bg.wasm", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html>" }));
    const [failure, kernels] = await page.evaluate(async () => {
      const { load, translate } = await import("../../dist/index.js");
      const failure = await translate("").catch(String);
      await load("../../wasm/wgcl_web_bg.wasm?moved");
      return [failure, (await translate("kernel void k() {}")).length];
    });
    assert.match(failure, /wgcl_web_bg.wasm did not load.*load\(url\).*Vite/);
    assert.equal(kernels, 1);
  }));

test("Float16Array is half", async () => {
  assert.deepEqual(await inPage(async () => (await import("./arguments.js")).halves()), ["Float16Array", 3, 6, 0.75]);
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
