// What the host code can call, for the help and for completion.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { make } from "./page.js";

const CALLS: readonly [name: string, parameters: string, meaning: string][] = [
  ["kernels", ".NAME", "The kernel of that name in the OpenCL C."],
  ["buffer", "(data) or (Float32Array, length)", "A buffer with a copy of a typed array, or of zeros."],
  ["image", "({ size, order, channelType, data })", "An image, of RGBA bytes by default. size is [width, height]."],
  ["queue", "", "An in-order command queue."],
  ["queue.launch", "(kernel, range, ...args)", "Enqueues a kernel. The range is a size, an array of sizes, or { global, local, offset }."],
  ["queue.submit", "(kernel, range, ...args)", "The same, and gives an event with status and done()."],
  ["queue.read", "(memory)", "A promise of a buffer's or an image's contents, as a typed array."],
  ["queue.write", "(memory, data)", "Replaces the contents with a typed array of the same size."],
  ["queue.copy", "(from, to)", "Copies between buffers or images of the same size."],
  ["queue.fill", "(buffer, value)", "Sets every element of a buffer."],
  ["queue.finish", "()", "A promise that every command so far is complete."],
  ["show", "(pixels, width)", "Draws a buffer or an image of RGBA bytes. Await it in a loop to animate."],
  ["print", "(...values)", "Writes a line of output, as console.log does."],
];

export function helpEntries(): HTMLElement[] {
  return CALLS.flatMap(([name, parameters, meaning]) => [make("dt", make("code", name + parameters)), make("dd", meaning)]);
}

function membersOf(owner: string): Completion[] {
  return CALLS.filter(([name]) => name.startsWith(owner) && !name.includes(".", owner.length)).map(([name, detail, info]) => {
    return { label: name.slice(owner.length), detail, info, type: detail.startsWith("(") ? "function" : "variable" };
  });
}

/** `kernels` gives each kernel's name and parameter list. */
export function completeHostCall(context: CompletionContext, kernels: Map<string, string>): CompletionResult | null {
  const [, owner = "", word = ""] = /(\w*\.)?(\w*)$/.exec(context.matchBefore(/[\w.]*/)?.text ?? "") ?? [];
  if (!owner && !word && !context.explicit) return null;
  const ofKernels = Array.from(kernels, ([label, detail]) => ({ label, detail, type: "function" }));
  return { from: context.pos - word.length, options: owner === "kernels." ? ofKernels : membersOf(owner), validFor: /^\w*$/ };
}
