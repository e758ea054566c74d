import * as z from "zod";
import { effort } from "../../settings/effort.ts";
import { fallbackModel, isolation, limitFields } from "../../settings/schema.ts";

const MAX_PROMPT_CHARS = 200_000;
const MAX_SCHEMA_CHARS = 20_000;

export const name = z.string().trim().min(1).max(1000);
export const prompt = z.string().trim().min(1).max(MAX_PROMPT_CHARS);

/** The options of a launch, which `start_subagent` and a workflow's steps share. */
export const startFields = {
  task: prompt.describe("A complete brief: goal, known facts, handoffs to read and save, what to report."),
  label: name.optional().describe("A short name."),
  preset: name.optional().describe("phantom (default), oracle, anvil, inquisitor, or one from list_agent_presets."),
  instructions: prompt.optional().describe("Added to the preset's system prompt."),
  providerId: name.optional(),
  modelId: name.optional(),
  effort: effort.optional(),
  fallbackModels: z.array(fallbackModel).max(10).optional().describe("Take over in turn if the model fails."),
  workingDirectory: name.optional(),
  isolation: isolation.optional().describe("worktree: it edits its own copy of your files, for merge_subagent."),
  verify: z.boolean().optional().describe("The crew runs the project's tests on its work."),
  context: z.enum(["fresh", "fork"]).optional().describe("fork: it starts from this conversation so far."),
  outputSchema: z
    .record(z.string(), z.unknown())
    .refine(
      (schema) => JSON.stringify(schema).length <= MAX_SCHEMA_CHARS,
      `is longer than ${MAX_SCHEMA_CHARS} characters`,
    )
    .optional()
    .describe("JSON Schema for its reply, which you get as data."),
  ...limitFields,
  maxCost: limitFields.maxCost.describe("US dollars."),
  notifyParent: z
    .boolean()
    .optional()
    .describe("Default true: the result is sent to you, and you cannot exit before it."),
};
