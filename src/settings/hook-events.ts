/** The events at which either host runs a file hook. */
export const HOOK_EVENTS = [
  "PreToolUse",
  "PostToolUse",
  "UserPromptSubmit",
  "TaskStart",
  "TaskResume",
  "TaskCancel",
  "TaskComplete",
  "TaskError",
  "PreCompact",
  "Notification",
  "SessionShutdown",
] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

/** Inside the 30 s after which the VS Code extension runs the tool anyway. */
export const MAX_HOOK_SECONDS = 25;
export const DEFAULT_HOOK_SECONDS = 20;
