import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { ROOT, startBrowser } from "./browser.js";

const browser = await startBrowser();
after(() => browser.close());

const PLAYGROUND = "demos/playground/dist/index.html";
const SQUARE = "kernel void square(global int *x, int by) {\n  int i = get_global_id(0);\n  x[i] = by * i * i;\n}";
const SQUARES = "const x = buffer(Int32Array, 4);\nqueue.launch(kernels.square, 4, x, 1);\nprint(await queue.read(x));";

const screenshot = (page, name) => page.screenshot({ path: join(ROOT, "target/screenshots", `${name}.png`) });
const until = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
const textOf = (page, editor) => page.$$eval(`#${editor} .cm-line`, (lines) => lines.map((line) => line.textContent).join("\n"));
/** The first format of links, made without the page's help. */
const linkTo = (...texts) => `${PLAYGROUND}#shared=${deflateSync(JSON.stringify(texts)).toString("base64url")}`;
/** A page that shows these texts and has run nothing. */
const withTexts = (kernel, host, ...rest) => browser.withPage(linkTo(kernel, host), ...rest);
const withoutGpu = (page) => page.context().addInitScript(() => delete Navigator.prototype.gpu);

async function outcome(page, status = "Done") {
  await until(page, "#status", /Done|Failed/);
  const [output, problems] = [await page.textContent("#output"), await page.textContent("#problems")];
  assert.equal(await page.textContent("#status"), status, problems);
  return { output, problems };
}

async function retype(page, editor, text) {
  await page.click(`#show-${editor}`);
  await page.click(`#${editor} .cm-content`);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

async function run(page, host, status) {
  if (host) await retype(page, "host", host);
  await page.click("#run");
  return outcome(page, status);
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
  mine: /^1,4,9,16\n$/,
})) {
  test(`the sheet ${name} runs when it opens, and checking finds nothing`, () =>
    browser.withPage(`${PLAYGROUND}#${name}`, async (page) => {
      assert.match((await outcome(page)).output, pattern);
      assert.ok(["inversion", "mine"].includes(name) || (await countColours(page)) > 20);
      assert.match(await page.textContent("#figures"), /Run[\d.]+ ms.*Peak memory[1-9]/);
      await screenshot(page, name);
    }));
}

test("a build error is marked, and the mended kernel runs", () => {
  const source = (name) => SQUARE.replace("by * i * i;", `${name} * i;\n  if (i == 3) printf("<b>%d</b>\\n", i);`);
  return withTexts(source("index"), SQUARES, async (page) => {
    assert.equal(await page.textContent("#kernel .cm-lintRange-error"), "index");
    assert.match(await page.textContent("#log"), /kernel.cl:3:10: error: use of undeclared identifier/);
    assert.match((await run(page, "", "Failed")).problems, /^kernel.cl:3 .*undeclared identifier/);
    await screenshot(page, "error");
    await retype(page, "kernel", source("i"));
    await until(page, "#wgsl:not(.stale)", "fn square");
    assert.equal((await run(page)).output, "<b>3</b>\n0,1,4,9\n");
  });
});

test("a write past a buffer's end gets its line and its cause", () =>
  withTexts(SQUARE, SQUARES.replace("square, 4", "square, 5"), async (page) => {
    const { problems } = await run(page, "", "Done, with 1 warning");
    assert.match(problems, /^kernel.cl:3 out of bounds write .*work-item \(4, 0, 0\).*`x`/);
    assert.equal((await page.locator("#kernel .cm-lintRange-warning").allTextContents()).join(""), "x[i] = by * i * i;");
    await screenshot(page, "bounds");
    await page.uncheck("#check");
    await run(page);
  }));

test("Stop ends host code that never ends, and a very long kernel, and the next run works", () => {
  const spin = "kernel void spin(global uint *x, int n) { uint v = x[0]; while (n--) v = v * v + get_global_id(0); if (v == 7) *x = v; }";
  return withTexts(`${SQUARE}\n${spin}`, "", async (page) => {
    const days = [
      "const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;",
      "GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...sizes) { dispatchWorkgroups.apply(this, sizes); print('started'); };",
      "queue.launch(kernels.spin, 2e9, buffer(Uint32Array, 1), 5000);",
      "await queue.finish();",
    ].join("\n");
    for (const endless of ["print('started');\nfor (;;);", days]) {
      await retype(page, "host", endless);
      await page.click("#run");
      await until(page, "#output", "started");
      await page.click("#stop");
      assert.equal(await page.textContent("#status"), "Stopped");
      assert.equal(await textOf(page, "host"), endless);
      assert.equal((await run(page, SQUARES)).output, "0,1,4,9\n");
    }
  });
});

test("a source that is slow to compile can be stopped and replaced", () => {
  const doubling = Array.from({ length: 17 }, (_, i) => `#define STEP${i + 1} STEP${i} STEP${i}`);
  const slow = ["#define STEP0 *x = *x * *x + 1;", ...doubling, "kernel void square(volatile global long *x) { STEP17 }"].join("\n");
  return withTexts(slow, "for (;;);", async (page) => {
    await until(page, "#translated", "translating");
    await page.click("#run");
    await page.click("#stop");
    await retype(page, "kernel", SQUARE);
    await until(page, "#wgsl", "params.by");
    assert.equal((await run(page, SQUARES)).output, "0,1,4,9\n");
  });
});

test("a run after the device is lost opens it again", () =>
  withTexts(SQUARE, "", async (page) => {
    const lose = "const { createBuffer } = GPUDevice.prototype;\nGPUDevice.prototype.createBuffer = function (given) { this.destroy(); return createBuffer.call(this, given); };\n";
    assert.match((await run(page, lose + SQUARES, "Failed")).problems, /lost/);
    assert.equal((await run(page, SQUARES)).output, "0,1,4,9\n");
  }));

test("a shared link holds both texts, runs only when asked, and has none of the page's rights", () =>
  browser.withPage(`${PLAYGROUND}#mine`, async (page) => {
    const kernel = `// "Grüße" </script> 🙂\n${SQUARE}`;
    const host = [
      SQUARES,
      "const tried = (action) => (async () => action())().then(() => 'allowed', () => 'refused');",
      `print(origin, await tried(() => fetch('${page.url()}', { mode: 'no-cors' })), await tried(() => indexedDB.open('x')), typeof document);`,
    ].join("\n");
    await retype(page, "kernel", kernel);
    await retype(page, "host", host);
    await page.click("#share");
    await page.locator("#share-dialog[open]").waitFor();
    await screenshot(page, "share");
    const { pathname, hash } = new URL(await page.inputValue("#link"));
    await browser.withPage(pathname.slice(1) + hash, async (colleague) => {
      await until(colleague, "#wgsl", "fn square");
      assert.match(await colleague.textContent("#notice"), /has not run/);
      assert.deepEqual([await colleague.textContent("#status"), await colleague.locator("iframe").count()], ["", 0]);
      assert.equal(await textOf(colleague, "kernel"), kernel);
      assert.equal((await run(colleague)).output, "0,1,4,9\nnull refused refused undefined\n");
    });
  }));

test("a damaged or huge link says so", async () => {
  for (const link of [linkTo(SQUARE, SQUARES).slice(0, -9), linkTo(1, 2), linkTo(" ".repeat(5 << 20), "")]) {
    await browser.withPage(link, (page) => until(page, "#notice", "damaged or cut short"), withoutGpu);
  }
});

test("each kernel's WGSL is copied as a module that compiles, and a click finds a line's WGSL", async () => {
  const source = await readFile(join(ROOT, "demos/playground/examples/inversion.cl"), "utf8");
  const use = async (page) => {
    for (const name of ["find_factors", "eliminate", "scale"]) {
      await page.selectOption("#choice", name);
      await page.click("#copy");
      await until(page, "#copy", "Copied");
      const [code, messages] = await page.evaluate(async () => {
        const [code, adapter] = [await navigator.clipboard.readText(), await navigator.gpu.requestAdapter()];
        const { messages } = await (await adapter.requestDevice()).createShaderModule({ code }).getCompilationInfo();
        return [code, messages.map(({ message }) => message)];
      });
      assert.deepEqual([code.match(/@compute.*\nfn (\w+)/)[1], messages], [name, []]);
    }
    await page.click("#kernel .cm-line:has-text('/ m[pivot * width')");
    assert.equal(await page.inputValue("#choice"), "find_factors");
    const shaded = (await page.locator("#wgsl .linked").allTextContents()).join("\n");
    assert.match(shaded, /factors\[.*\] = /);
    assert.doesNotMatch(shaded, /let row|fn /);
    await screenshot(page, "linked");
  };
  await withTexts(source, "", use, undefined, { permissions: ["clipboard-read", "clipboard-write"] });
});

test("edits outlast the tab, and Restore can be undone even then", () => {
  const use = async (first) => {
    const reopen = async (page, text) => {
      const next = await page.context().newPage();
      await next.goto(page.url());
      await page.close();
      await until(next, "#kernel", text);
      return next;
    };
    await retype(first, "host", "print('mine');");
    await retype(first, "kernel", SQUARE);
    const second = await reopen(first, "void square");
    await second.click("#reset");
    await until(second, "#kernel", "Sobel");
    const third = await reopen(second, "Sobel");
    const beside = await third.context().newPage();
    await beside.goto(third.url());
    await until(beside, "#kernel", "Sobel");
    await third.click("#undo");
    await third.click("#show-host");
    await until(third, "#host", "print('mine');");
    await until(beside, "#kernel", "void square");
  };
  return browser.withPage(`${PLAYGROUND}#filter`, use, withoutGpu);
});

test("edits that the first release kept in the tab still open", () =>
  browser.withPage(
    `${PLAYGROUND}#nbody`,
    async (page) => assert.equal((await run(page)).output, "0,1,4,9\n"),
    (page) => page.addInitScript((texts) => window === top && sessionStorage.setItem("nbody", texts), JSON.stringify([SQUARE, SQUARES])),
  ));

test("the result is this run's alone", () => {
  const noisy = `kernel void noise() { printf("noise\\n"); }\n${SQUARE}`;
  return withTexts(noisy, "queue.launch(kernels.noise, 1);\nthrow new Error('early');", async (page) => {
    await run(page, "", "Failed");
    assert.deepEqual(await run(page, SQUARES), { output: "0,1,4,9\n", problems: "" });
    await retype(page, "host", "for (const x = buffer(Uint8Array, 4); ; await show(x, 1)) queue.launch(kernels.noise, 1);");
    await page.click("#run");
    await page.locator("#picture").waitFor();
    await page.click("#sheets >> text=My sheet");
    assert.equal((await outcome(page)).output, "1,4,9,16\n");
    assert.ok(await page.isHidden("#picture"));
  });
});

test("a mistake in the host code gets a sentence, and its line is marked", () =>
  withTexts(SQUARE, "", async (page) => {
    for (const [right, wrong, status, sentence] of [
      ["kernels.square", "kernels.sqare", "Failed", /no kernel 'sqare'; the OpenCL C has square/],
      [", 4, x", ", { global: 4, localSize: 2 }, x", "Done, with 1 warning", /'localSize' is ignored.*global, local, offset/],
      ["x, 1)", "x, x)", "Failed", /'int by' of square: it takes a number, not a buffer/],
      ["queue.launch(kernels.square, 4, x, 1)", "await show(x, 3)", "Failed", /16 bytes are not whole rows of 3/],
      ["x, 1)", "x 1)", "Failed", /SyntaxError/],
    ]) {
      const host = SQUARES.replace(right, wrong);
      const { problems } = await run(page, host, status);
      assert.match(problems, /^host.js:2 /);
      assert.match(problems, sentence);
      assert.equal((await page.locator("#host .cm-lintRange").allTextContents()).join(""), host.split("\n")[1]);
    }
    await page.click("#show-kernel");
    await page.click("#problems button");
    assert.match(await page.textContent("#host .cm-focused .cm-activeLine"), /^queue.launch/);
    await screenshot(page, "host-error");
  }));

test("help and completion know the host calls and the kernels", () => {
  const use = async (page) => {
    await until(page, "#wgsl", "fn square");
    for (const [typed, offered] of [["kernels.", "square(global int *x, int by)"], ["queue.la", "launch(kernel, range, ...args)"]]) {
      await retype(page, "host", " ");
      await page.keyboard.type(typed);
      await until(page, ".cm-tooltip-autocomplete li", offered);
    }
    await screenshot(page, "completion");
    await page.click("#help");
    assert.match(await page.innerText("#help-dialog"), /show\(pixels, width\)\s+Draws/);
    await screenshot(page, "help");
  };
  return withTexts(SQUARE, "", use, withoutGpu);
});

test("Tab leaves the editor, and on a phone Run brings the result into view", () => {
  const use = async (page) => {
    await until(page, "#wgsl", "fn square");
    await page.focus("#kernel .cm-content");
    await page.keyboard.press("Tab");
    assert.deepEqual([await textOf(page, "kernel"), await page.locator("#kernel :focus").count()], [SQUARE, 0]);
    await page.evaluate(() => scrollTo(0, 0));
    await screenshot(page, "phone");
    await run(page);
    const [header, output] = [await page.locator("header").boundingBox(), await page.locator("#output").boundingBox()];
    assert.ok(header.y === 0 && output.y >= header.height && output.y + output.height < 400, JSON.stringify([header, output]));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    await screenshot(page, "phone-result");
  };
  return withTexts(SQUARE, SQUARES, use, undefined, { viewport: { width: 390, height: 664 }, isMobile: true, hasTouch: true });
});

for (const [file, selector, message] of [
  ["wgcl_web_bg.wasm", "#notice", /wgcl_web_bg.wasm did not load \(status 404\)/],
  ["examples/mandelbrot.js", "#notice", /mandelbrot.js did not load/],
  ["run/worker.js", "#notice", /run\/worker.js did not load/],
  ["wgsl/worker.js", "#log", /wgsl\/worker.js did not load/],
  ["main.js", "#notice", /script did not load/],
]) {
  test(`the page says so when ${file} does not load`, () =>
    browser.withPage(
      PLAYGROUND,
      (page) => until(page, selector, message),
      (page) => Promise.all([withoutGpu(page), page.context().route(`**/dist/${file}`, (route) => route.fulfill({ status: 404 }))]),
    ));
}

test("with storage blocked the page says so, and keeps edits while it is open", () => {
  const block = () => {
    const get = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
  };
  const use = async (page) => {
    await retype(page, "kernel", SQUARE);
    await until(page, "#notice", "storage is blocked or full");
    await page.click("#sheets >> text=Filter");
    await until(page, "#kernel", "Sobel");
    await page.click("#sheets >> text=Mandelbrot");
    await until(page, "#wgsl", "fn square");
  };
  return browser.withPage(PLAYGROUND, use, (page) => Promise.all([withoutGpu(page), page.addInitScript(block)]));
});

test("output that is cut says so", () => {
  const source = 'kernel void say() { printf("line %d\\n", (int)get_global_id(0)); }';
  return withTexts(source, "queue.launch(kernels.say, 20000);", async (page) => {
    const { output, problems } = await run(page, "", "Done, with 1 warning");
    assert.equal(output.match(/^line \d+$/gm).length, 10_000);
    assert.match(problems, /rest of the output is not shown/);
  });
});

test("without WebGPU the playground says so and still translates", () => {
  const use = async (page) => {
    await until(page, "#wgsl", "@group(0)");
    assert.match(await page.textContent("#notice"), /no WebGPU/);
    assert.ok(await page.isDisabled("#run"));
    await screenshot(page, "no-webgpu");
  };
  return browser.withPage(PLAYGROUND, use, withoutGpu);
});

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
