// Translating a large source takes seconds, so it happens off the page's thread.

import { BuildError, diagnostics, load, translate } from "wgcl";
import { messageOf } from "../files.js";
import { FILES } from "../run/messages.js";
import type { Request, Translated } from "./translator.js";

async function answer({ module, source }: Request): Promise<Translated> {
  let start = performance.now();
  let result: Pick<Translated, "kernels" | "log">;
  try {
    await load(module);
    start = performance.now();
    const kernels = await translate(source, { name: FILES.kernel });
    result = { kernels, log: kernels[0]?.log ?? "There is no kernel in the source." };
  } catch (error) {
    result = { log: error instanceof BuildError ? error.log : messageOf(error) };
  }
  return { ...result, diagnostics: diagnostics(result.log), ms: performance.now() - start };
}

onmessage = async ({ data }: MessageEvent<Request>) => {
  postMessage(await answer(data));
};
