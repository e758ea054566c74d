export const MAX_HANDOFF_BYTES = 1024 * 1024;
