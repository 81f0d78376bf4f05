#!/usr/bin/env node
// wgcl-config prints the flags with which Emscripten builds an OpenCL program.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const USAGE = `Usage: wgcl-config [OPTION]...
Prints the flags with which Emscripten builds an OpenCL program.

  (no option)   for emcc or em++, to compile and link at once
  --cflags      to compile
  --libs        to link
  --cmake       for emcmake cmake, so that find_package(OpenCL) finds wgcl
  --includedir  the folder that holds CL/cl.h`;

/** @param {string} name */
const path = (name) => fileURLToPath(new URL(name, import.meta.url));

/**
 * As pkg-config does, for the shell that make or `eval` hands the words to.
 * @param {string} word
 */
const quote = (word) => (process.platform === "win32" ? word : word.replace(/[^\w@%+=:,./\u0080-\uffff-]/g, "\\$&"));

// Emscripten's other way with exceptions and setjmp puts JavaScript on the stack, which then cannot be suspended.
const EXCEPTIONS = "-fwasm-exceptions";

/** @type {Map<string, string[]>} */
const ANSWERS = new Map([
  ["--cflags", [`-I${path("include")}`, EXCEPTIONS]],
  [
    "--libs",
    [
      `-L${path("lib")}`,
      "-lOpenCL",
      `--js-library=${path("lib/library.js")}`,
      `--extern-pre-js=${path("lib/runtime.js")}`,
      EXCEPTIONS,
      ...readFileSync(path("lib/link-flags.txt"), "utf8").trim().split("\n"),
    ],
  ],
  ["--cmake", [`-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=${path("wgcl.cmake")}`]],
  ["--includedir", [path("include")]],
]);

const options = process.argv.length > 2 ? process.argv.slice(2) : ["--cflags", "--libs"];
const unknown = options.find((option) => !ANSWERS.has(option));
if (options.includes("--help")) {
  console.log(USAGE);
} else if (unknown === undefined) {
  console.log([...new Set(options.flatMap((option) => ANSWERS.get(option) ?? []))].map(quote).join(" "));
} else {
  console.error(`wgcl-config: there is no option ${JSON.stringify(unknown)}\n\n${USAGE}`);
  process.exitCode = 2;
}
