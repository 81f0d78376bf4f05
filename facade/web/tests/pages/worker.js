import { inversion } from "./workloads.js";

postMessage(await inversion().catch(String));
