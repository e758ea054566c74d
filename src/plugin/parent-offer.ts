// The build replaces this module with its values, so that the `crew` entry loads without the schema library.
import { DELEGATION_RULE, describeTool, PARENT_TOOLS } from "../tools/definitions.ts";

/** What the parent is told of the crew. */
export const PARENT_OFFER = { rule: DELEGATION_RULE, tools: PARENT_TOOLS.map((name) => describeTool(name)) };
