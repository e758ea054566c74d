// The build writes each of these to dist/schemas/.
import { jsonSchemaOf } from "../src/formats/json-schema.ts";
import { settingsFile } from "../src/settings/schema.ts";
import { workflowFile } from "../src/workflow/definition/schema.ts";

export const SCHEMAS = {
  "workflow.schema.json": jsonSchemaOf(workflowFile, "A cline-crew workflow"),
  "crew.schema.json": jsonSchemaOf(settingsFile, "The settings of cline-crew"),
};
