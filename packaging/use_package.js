// Uses the installed npm package as far as Node.js can without WebGPU.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { load, translate } from "wgcl";

await load(await readFile("node_modules/wgcl/wasm/wgcl_web_bg.wasm"));
const [{ wgsl }] = await translate("kernel void clear(global int *cells) { cells[get_global_id(0)] = 0; }");
assert.match(wgsl, /fn clear\(/);
console.log(wgsl);
