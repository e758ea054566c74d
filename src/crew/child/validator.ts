import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";

/** In a file of its own, so that Ajv loads only for a call that has an output schema. */
export function newValidator(isOlderDraft: boolean): Ajv {
  const options = { allErrors: true, strict: false, validateFormats: false };
  return isOlderDraft ? new Ajv(options) : new Ajv2020(options);
}
