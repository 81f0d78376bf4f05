// `node chrome-compiler.js FOLDER...` translates every kernel of every .cl file under the folders, in the browser, and
// hands the WGSL to Chrome's compiler. Sources that do not build are listed, but only refused WGSL is a failure.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { startBrowser } from "./browser.js";

async function compileInPage([text, options]) {
  const { translate } = await import("../../dist/index.js");
  globalThis.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  const refused = [];
  try {
    const translations = await translate(text, { options });
    for (const { kernel, wgsl } of translations) {
      globalThis.device.pushErrorScope("validation");
      globalThis.device.createShaderModule({ code: wgsl });
      const error = await globalThis.device.popErrorScope();
      if (error) refused.push(`${kernel}: ${error.message}`);
    }
    return { kernels: translations.length, refused };
  } catch (error) {
    if (!error.code) throw error;
    return { kernels: 0, refused, unbuilt: error.message.split("\n")[0] };
  }
}

const browser = await startBrowser();
const totals = { files: 0, unbuilt: 0, kernels: 0, refused: 0 };
try {
  await browser.withPage("facade/web/tests/pages/index.html", async (page) => {
    for (const folder of process.argv.slice(2)) {
      for (const name of (await readdir(folder, { recursive: true })).filter((name) => name.endsWith(".cl")).sort()) {
        const text = await readFile(join(folder, name), "utf8");
        const options = /^(?:build_options:|\/\/! options)([^#\n]*)/m.exec(text)?.[1] ?? "";
        const { kernels, refused, unbuilt } = await page.evaluate(compileInPage, [text, options]);
        if (unbuilt) console.log(`not built  ${name}: ${unbuilt}`);
        for (const message of refused) console.log(`REFUSED    ${name}: ${message}`);
        totals.files++;
        totals.unbuilt += Number(Boolean(unbuilt));
        totals.kernels += kernels;
        totals.refused += refused.length;
      }
    }
  });
} finally {
  await browser.close();
}
console.log(totals);
process.exitCode = Number(totals.refused > 0 || totals.kernels === 0);
