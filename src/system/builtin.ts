import { createRequire } from "node:module";

interface Builtins {
  "node:child_process": typeof import("node:child_process");
  "node:crypto": typeof import("node:crypto");
}

/** Loads one of Node's slower modules at its first use. The file hook starts for every call and seldom needs them. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  return createRequire(import.meta.url)(name);
}

export function sha256(content: string | Uint8Array): string {
  return builtin("node:crypto").createHash("sha256").update(content).digest("hex");
}
