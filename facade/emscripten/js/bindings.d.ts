/** What wasm-bindgen writes for the driver. Its other exports are the driver's imports. */
declare module "wgcl-bindings" {
  export function __wbg_set_wasm(exports: object): void;
}
