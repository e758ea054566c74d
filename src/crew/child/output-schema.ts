import type { ValidateFunction } from "ajv";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";

const MAX_ERRORS = 10;

export type SchemaResult = { data: unknown } | { errors: string };

/** Compiles a JSON Schema into a check of a child's reply. Throws where the schema itself is at fault. */
export async function compileOutputSchema(schema: Record<string, unknown>): Promise<(reply: string) => SchemaResult> {
  const validate = await compile(schema);
  return (reply) => {
    const verdicts = jsonIn(reply).map(
      (data): SchemaResult => (validate(data) ? { data } : { errors: describe(validate) }),
    );
    return verdicts.find((verdict) => "data" in verdict) ?? verdicts[0] ?? { errors: "the reply is not valid JSON" };
  };
}

async function compile({ $schema, $async: _, ...schema }: Record<string, unknown>): Promise<ValidateFunction> {
  const isOlderDraft = /draft-0\d/.test(String($schema)) || Array.isArray(schema.items);
  const { newValidator } = await import("./validator.ts");
  try {
    return newValidator(isOlderDraft).compile(schema);
  } catch (error) {
    throw new Error(`outputSchema is not a valid JSON Schema: ${clip(messageOf(error), 500)}`);
  }
}

/** Models often fence their JSON or put a sentence around it. */
function jsonIn(reply: string): unknown[] {
  const fenced = reply.split("```").filter((_, index) => index % 2 === 1);
  const between = (open: string, close: string) => reply.slice(reply.indexOf(open), reply.lastIndexOf(close) + 1);
  const candidates = [
    reply,
    ...fenced.reverse().map((block) => block.replace(/^json/i, "")),
    between("{", "}"),
    between("[", "]"),
  ];
  return candidates.flatMap((candidate) => {
    try {
      return [JSON.parse(candidate)];
    } catch {
      return [];
    }
  });
}

function describe({ errors }: ValidateFunction): string {
  return (errors ?? [])
    .slice(0, MAX_ERRORS)
    .map(({ instancePath, message, params }) => `${instancePath || "the value"} ${message} ${JSON.stringify(params)}`)
    .join("; ");
}
