/** Where the `crew` command finds the SDK. The plugin uses its host's. The file hook's CommonJS bundle cannot hold this. */
export function ownSdk(): string {
  return import.meta.resolve("@cline/core");
}
