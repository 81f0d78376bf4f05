// Builds C and C++ programs with the npm package's flags, and runs them in each browser.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { ROOT } from "../../web/tests/browser.js";
import { BROWSERS, runJobs } from "./browsers.js";

mkdirSync(join(ROOT, "target/web-c"), { recursive: true });
const folder = mkdtempSync(join(ROOT, "target/web-c/test-"));
after(() => rmSync(folder, { recursive: true }));
const address = (name) => `/${join(folder, name).slice(ROOT.length)}`;

const CONFIG = "node facade/web/emscripten/dist/config.js";
/** Runs a shell command at the top of the repository, with the scratch folder in $OUT. */
const attempt = (command, cwd = ROOT) =>
  spawnSync("bash", ["-ec", command], { cwd, encoding: "utf8", env: { ...process.env, OUT: folder } });

function shell(command, cwd) {
  const { status, stdout, stderr } = attempt(command, cwd);
  assert.equal(status, 0, `${command}\n${stdout}${stderr}`);
}

/** What pages/run.js needs of a program. */
const MODULE = "-sEXPORT_ES6 -sEXIT_RUNTIME -sEXPORTED_RUNTIME_METHODS=FS,ENV";

function buildScenarios() {
  shell(`emcc -c -O1 facade/icd/tests/scenarios.c $(${CONFIG} --cflags) -o "$OUT/scenarios.o"`);
  const link = `emcc "$OUT/scenarios.o" $(${CONFIG} --libs) ${MODULE} -sJSPI_EXPORTS=on_click -sINITIAL_HEAP=4MB -sMAXIMUM_MEMORY=4GB -Werror -Wno-version-check`;
  // The first has Emscripten's assertions, and the second all its minifying.
  shell(`${link} -o "$OUT/scenarios.js"; ${link} -O3 -o "$OUT/optimized.js"`);
  shell(`spirv-as facade/api/tests/api/collatz.spvasm -o "$OUT/collatz.spv"`);
}

/** Follows the first section of the manual in an empty folder, with its files and commands as they are written. */
function followManual() {
  const manual = readFileSync(join(ROOT, "docs/emscripten.md"), "utf8");
  const blocks = (language) => [...manual.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((it) => it[1]);
  const empty = mkdtempSync(join(tmpdir(), "wgcl-manual-"));
  execFileSync("npm", ["pack", "--silent", join(ROOT, "facade/web")], { cwd: empty });
  writeFileSync(join(empty, "scale.c"), blocks("c")[0]);
  writeFileSync(join(empty, "CMakeLists.txt"), blocks("cmake")[0]);
  const [direct, withCmake] = blocks("sh");
  // The tests have a server already.
  shell(direct.replace(/^python3 -m http.server.*\n/m, "") + withCmake, empty);
  shell("emcc -Oz --closure=1 scale.c $(npx wgcl-config) -o closure.html", empty);
  cpSync(empty, join(folder, "manual"), { recursive: true });
  rmSync(empty, { recursive: true });
}

const CHECK = { WGCL_CHECK: "1" };
const scenario = (name, more) => ({ program: address("scenarios.js"), args: [name], ...more });

function succeeds({ status, stdout, stderr }) {
  assert.equal(status, 0, `${status}\n${stdout}${stderr}`);
}

function isSilent(outcome) {
  succeeds(outcome);
  assert.equal(outcome.stdout + outcome.stderr, "");
}

/** It must end with this status, and its output must match each pattern. */
const says =
  (status, ...patterns) =>
  (outcome) => {
    const output = outcome.stdout + outcome.stderr;
    assert.equal(outcome.status, status, `${outcome.status}\n${output}`);
    for (const pattern of patterns) assert.match(output, pattern);
  };

const each = (names, more, check) => names.split(" ").map((name) => [name, scenario(name, more), check]);
const page = (path, until, pattern) => [{ page: path, until }, ({ stdout }) => assert.match(stdout, pattern)];
const optimized = { program: address("optimized.js") };

/** Each has a name, a job, and a check of its outcome. */
const CASES = [
  ["the relaxation demo", ...page("/demos/dist/relaxation/index.html", "Ended", /( 0 cells wrong[^]*){2}status 0/)],
  ["the manual's page", ...page(address("manual/index.html"), "30|wgcl:|Exception", /10 20 30/)],
  ["the manual's page from CMake", ...page(address("manual/build/scale.html"), "30|wgcl:|Exception", /10 20 30/)],
  ["the same through Closure Compiler", ...page(address("manual/closure.html"), "30|wgcl:|Exception", /10 20 30/)],
  ...each("relay pitched_image callbacks polling images fences async_copies", { variables: CHECK }, isSilent),
  ...each("handles maps long_loop compile_and_link version_3_1 sub_groups unified_memory queue_properties", {}, isSilent),
  ...each("abrupt_exit result_at_exit responsive memory_growth overlapping_calls callback_stacks", {}, isSilent),
  ...each("many_launches deep_source result_after_main lost_device", {}, isSilent),
  ...each("shared_virtual_memory unified_shared_memory device_addresses main_loop", {}, succeeds),
  ...each("included_file", { variables: { FOLDER: "/tmp" } }, isSilent),
  ...each("extra_options", { variables: { WGCL_BUILD_OPTIONS: "-D FROM_OUTSIDE=7" } }, isSilent),
  ...each("released_binary", { files: { "/api/tests/api/format-1.bin": "/facade/api/tests/api/format-1.bin" } }, isSilent),
  ...each("spirv", { variables: { MODULE: "/tmp/m.spv" }, files: { "/tmp/m.spv": address("collatz.spv") } }, isSilent),
  ...each("printing", {}, says(0, /^host 0\nkernel 0\nhost 1\nkernel 1\n$/)),
  ...each("vendor", { variables: { WGCL_LOG: "1" } }, says(0, /wgcl: .*CL_DEVICE_WARP_SIZE_NV/)),
  ...each("careless", { variables: CHECK }, says(0, /still mapped/, /main heard leak: 9 cl_event/, /lasting heard/, /^(?![^]*fleeting)/)),
  ...each("exit_in_callback", {}, says(7)),
  ...each("callback_after_main", {}, says(9)),
  ["in a static constructor", scenario("relay", { variables: { EARLY: "1" } }), says(0, /wgcl: .*static constructor/)],
  ...each("widths", {}, says(0, /^(wgcl: kernel k: .* wide\d` holds a pointer or a size_t.*\n){5}$/)),
  ["without WebGPU", scenario("relay", { without: "webgpu" }), says(1, /clGetPlatformIDs/, /wgcl: .*no WebGPU/)],
  ["without JSPI", scenario("relay", { without: "jspi" }), says(1, /clGetPlatformIDs/, /wgcl: .*no .*JSPI/)],
  ["in a worker", scenario("callbacks", { inWorker: true }), isSilent],
  ...["callback_stacks", "result_after_main", "images"].map((name) => [`${name} at -O3`, scenario(name, optimized), isSilent]),
];

test("the library has every released entry point, with the signature in Khronos's headers", () => {
  const names = readFileSync(join(ROOT, "facade/icd/tests/released_exports.txt"), "utf8").trim().split("\n");
  // Only a call makes the linker compare signatures. The headers lack Direct3D and OpenCL 3.1.
  const declared = names.filter((name) => !/D3D|DX9|SuggestedLocal/.test(name));
  const source = `#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
    #include <CL/cl_icd.h>
    template <auto function, typename R, typename... A> void call(R (*)(A...)) { function(A()...); }
    int main(int count, char **) { if (count > 9) { ${declared.map((name) => `call<${name}>(${name});`).join("\n")} } }`;
  writeFileSync(join(folder, "all.cpp"), source);
  shell(`em++ -std=c++17 -O2 -w -Wl,--fatal-warnings "$OUT/all.cpp" $(${CONFIG}) -o "$OUT/all.js"`);
});

test("settings that cannot work are refused when the program is linked", () => {
  writeFileSync(join(folder, "empty.c"), "int main(void) { return 0; }\n");
  for (const [flag, advice] of [["-pthread", /does not support threads/], ["-sGLOBAL_BASE=4096", /without -sGLOBAL_BASE/]]) {
    // Emscripten would first spend minutes on a C library for the setting.
    const { status, stderr } = attempt(`emcc "$OUT/empty.c" $(${CONFIG}) -nostdlib ${flag} -o "$OUT/empty.js"`);
    assert.notEqual(status, 0);
    assert.match(stderr, advice);
  }
});

test("wgcl-config quotes its paths for a shell, and refuses an unknown option", () => {
  const odd = join(folder, "it's $here");
  symlinkSync(join(ROOT, "facade/web"), odd);
  const command = `eval "set -- $(node --preserve-symlinks-main "$OUT"/it*/emscripten/dist/config.js --includedir)"; echo "$1"`;
  assert.equal(attempt(command).stdout, `${odd}/emscripten/dist/include\n`);
  assert.equal(attempt(`${CONFIG} --oops`).status, 2);
});

describe("programs", () => {
  before(buildScenarios);
  before(followManual);
  for (const browser of BROWSERS) {
    test(browser, async (t) => {
      const outcomes = await runJobs(browser, CASES.map(([name, job]) => ({ name, ...job })));
      for (const [name, , check] of CASES) {
        await t.test(name, () => check(outcomes.get(name) ?? assert.fail("it, or one before it, never ended")));
      }
    });
  }
});
