import * as z from "zod";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Values that a person may write in place of a longer form, each with the schema of its kind. */
const SHORT_FORMS: [sample: unknown, kind: JsonSchema][] = [
  ["text", { type: "string" }],
  ["1", { type: "string", pattern: "^\\s*\\d+(\\.\\d+)?\\s*$" }],
  [1, { type: "number" }],
  [true, { type: "boolean" }],
];

/** What `schema` lets a person write in a YAML file, for editors. Those know draft 7 best. */
export function jsonSchemaOf(schema: z.ZodType, title: string): JsonSchema {
  const json = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // A key that is left blank counts as absent.
      for (const [key, field] of Object.entries(jsonSchema.properties ?? {}))
        if (!jsonSchema.required?.includes(key) && jsonSchema.properties) jsonSchema.properties[key] = orBlank(field);
      if (typeof jsonSchema.additionalProperties === "object")
        jsonSchema.additionalProperties = orBlank(jsonSchema.additionalProperties);
      // Where text is wanted, a number is read as it was typed.
      if (jsonSchema.type === "string" && !jsonSchema.enum && jsonSchema.const === undefined)
        Object.assign(jsonSchema, { type: ["string", "number", "boolean"] });
      const forms = shortFormsOf(zodSchema._zod.def);
      if (forms.length === 0) return;
      const { description, ...long } = jsonSchema;
      for (const key of Object.keys(long)) delete jsonSchema[key];
      jsonSchema.anyOf = [long, ...forms];
    },
  });
  return { title, ...json };
}

function orBlank(field: JsonSchema | boolean): JsonSchema {
  const { description, ...rest } = Object(field) as JsonSchema;
  return { description, anyOf: [rest, { type: "null" }] };
}

/** Zod describes only what comes out of a `preprocess`, so it is tried on a sample of each kind. */
function shortFormsOf(def: z.core.$ZodTypeDef): JsonSchema[] {
  const first = (def as z.core.$ZodPipeDef).in;
  if (!(first instanceof z.ZodTransform)) return [];
  return SHORT_FORMS.filter(([sample]) => typeof first.parse(sample) !== typeof sample).map(([, kind]) => kind);
}
