// Host code may come from a stranger's link. It runs in a worker, which can always be stopped, inside a frame that has
// an origin of its own and no network. So it cannot reach the page, its storage or its server.

import { make } from "../page.js";
import type { Order, Reply } from "./messages.js";

// The worker inherits the policy. It is made from a data URL because Chromium gives one made from a blob no WebGPU here.
const FRAME = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src data:">
<script>
  onmessage = ({ source, data: { script, order }, ports: [workerPort, framePort] }) => {
    if (source !== parent) return;
    window.worker = new Worker("data:text/javascript;charset=utf-8," + encodeURIComponent(script), { type: "module" });
    worker.onerror = (event) => framePort.postMessage(event.message);
    worker.postMessage(order, [workerPort]);
  };
</script>`;

/** Starts a run with a worker and a device of its own. Gives a function that ends it, after which nothing is heard. */
export function startRun(script: string, order: Order, onReply: (reply: Reply) => void): () => void {
  const [toWorker, toFrame] = [new MessageChannel(), new MessageChannel()];
  toWorker.port1.onmessage = ({ data }: MessageEvent<Reply>) => {
    onReply(data);
    if (data.kind === "picture") {
      requestAnimationFrame(() => {
        toWorker.port1.postMessage(null);
      });
    }
  };
  toFrame.port1.onmessage = ({ data }: MessageEvent<string | undefined>) => {
    onReply({ kind: "problem", problem: { severity: "error", message: `The run's worker failed: ${data ?? "it could not start"}` } });
  };

  const frame = Object.assign(make("iframe"), { hidden: true, srcdoc: FRAME });
  frame.sandbox.add("allow-scripts");
  frame.onload = () => frame.contentWindow?.postMessage({ script, order }, "*", [toWorker.port2, toFrame.port2]);
  document.body.append(frame);
  return () => {
    for (const { port1 } of [toWorker, toFrame]) {
      port1.onmessage = null;
      port1.close();
    }
    frame.remove();
  };
}
