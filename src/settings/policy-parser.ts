import { locate, parseYaml } from "../formats/yaml.ts";
import { type PolicyFile, policyFile } from "./policy-schema.ts";
import { settingsFile } from "./schema.ts";

export interface ParsedPolicy extends PolicyFile {
  problem?: string;
}

/** A mistake elsewhere in the file is reported, and leaves its guard rules in force. */
export function parsePolicy(path: string, text: string): ParsedPolicy {
  try {
    const { guard, hooks } = parseYaml(text, settingsFile);
    return { guard, hooks };
  } catch (error) {
    try {
      return { ...parseYaml(text, policyFile), problem: locate(path, error) };
    } catch (ownError) {
      return {
        problem: `${locate(path, ownError)} (the file's guard rules and hooks are off; the built-in rules are on)`,
      };
    }
  }
}
