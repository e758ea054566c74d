/** How hard a model thinks, on Cline's scale. It is apart from its schema, so that the command's help loads no zod. */
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export type Effort = (typeof EFFORTS)[number];
