// A shared link's fragment is `shared=` and the base64url of the deflated JSON `[kernel, host]`. Links that people
// have sent must keep opening, so another format needs another prefix.

import { isTexts, type Texts } from "./storage.js";

export const LINK_PREFIX = "shared=";
/** A short link could otherwise inflate to gigabytes. */
const MAX_BYTES = 4 << 20;

export async function encodeLink(texts: Texts): Promise<string> {
  const json = new Blob([JSON.stringify(texts)]);
  if (json.size > MAX_BYTES) throw new RangeError("The texts are too long for a link, which holds 4 MiB.");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function decodeLink(fragment: string): Promise<Texts> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > MAX_BYTES) throw new RangeError("too long");
      controller.enqueue(chunk);
    },
  });
  try {
    const base64 = fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    const texts: unknown = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json();
    if (isTexts(texts)) return texts;
  } catch {
    // Every kind of damage gets the one message.
  }
  throw new Error("This link is damaged or cut short. Ask its sender for the whole of it.");
}
