import { readFileSync } from "node:fs";
import { join } from "node:path";
import { real } from "../guard/paths.ts";
import { attempt } from "../system/attempt.ts";

/** A line that sets a credential. One that only names a variable holds none. */
const CREDENTIAL_LINE =
  /^(?![^=\s]*\s*[=:]\s*"?\$\{\w+\}"?\s*$).*(_auth|npmAuth|password|token\s*[=:]|\bkey\s*=|:\/\/[^/\s]*@).*$/gim;

/** By the file in the home, what is taken out of it. */
const TAKEN_OUT: Record<string, RegExp[]> = {
  ".npmrc": [CREDENTIAL_LINE],
  ".yarnrc.yml": [CREDENTIAL_LINE],
  // A build's own properties can have any name.
  ".gradle/gradle.properties": [/^(?!org\.gradle\.(?!project\.)|systemProp\.https?\.|kotlin\.).*$/gm, CREDENTIAL_LINE],
  ".m2/settings.xml": [/<!--.*?-->|<(servers|properties|password)\b[^>]*(?<!\/)>.*?<\/\1>|(?<=:\/\/)[^/\s<]*@/gs],
};

/** The hidden files that a package manager stops without, or without which it would go to another registry. */
export function settingsWithoutCredentials(home: string, hidden: readonly string[]): { file: string; text: string }[] {
  return Object.entries(TAKEN_OUT).flatMap(([name, patterns]) => {
    const file = real(join(home, name));
    const whole = hidden.includes(file) ? attempt(() => readFileSync(file, "utf8")) : undefined;
    return whole === undefined ? [] : { file, text: patterns.reduce((text, it) => text.replace(it, ""), whole) };
  });
}
