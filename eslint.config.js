import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

const hostScope = ["kernels", "queue", "buffer", "image", "show", "print"].map((name) => [name, "readonly"]);

export default ts.config(
  { ignores: ["target", "**/target", "**/dist", "facade/web/wasm", "**/built"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ["demos/playground/examples/*.js"], languageOptions: { globals: Object.fromEntries(hostScope) } },
  {
    files: ["**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
