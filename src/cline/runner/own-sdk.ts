/** Where the `crew` command finds the SDK. The plugin uses its host's. */
export function ownSdk(): string {
  return import.meta.resolve("@cline/core");
}
