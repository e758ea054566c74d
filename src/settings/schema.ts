import * as z from "zod";
import { quotable } from "../formats/leeway.ts";
import { policyFields } from "./policy-schema.ts";
import { type SandboxSettings, sandboxField } from "./sandbox.ts";

/** Timers overflow at about 24 days. */
export const MAX_SECONDS = 7 * 24 * 3600;

const count = quotable(z.int().positive()).optional();
const dollars = quotable(z.number().positive()).optional();
const seconds = quotable(z.number().positive().max(MAX_SECONDS)).optional();

export const limitFields = { maxIterations: count, maxTokens: count, maxCost: dollars, timeoutSeconds: seconds };

/** A bare string is a model of the child's own provider. */
export const fallbackModel = z.union([
  z.string().min(1),
  z.strictObject({ providerId: z.string().min(1), modelId: z.string().min(1) }),
]);

export const isolation = z.enum(["none", "worktree"]);

const paths = z.array(z.string().trim().min(1)).max(100).optional();

const folding = {
  enabled: z.boolean().optional(),
  maxInputTokens: quotable(z.int().min(12_000)).optional(),
  compactAt: quotable(z.number().min(0.1).max(0.9)).optional(),
  keepRecentTokens: count,
};
const context = z.strictObject({ ...folding, models: z.record(z.string(), z.strictObject(folding)).optional() });

const price = quotable(z.number().nonnegative());
const prices = z.strictObject({
  input: price,
  output: price,
  cacheRead: price.optional(),
  cacheWrite: price.optional(),
});

const word = z.string().trim().min(1).max(1000);
const workers = z.strictObject({
  address: word.pipe(z.string().regex(/^[^\s/]+$/, "Give it as HOST:PORT, with no scheme, such as localhost:7233")),
  namespace: word.default("default"),
  taskQueue: word.default("cline-crew"),
  gitRemote: word.pipe(
    z
      .string()
      .regex(
        /^(?!-)(.*:|[/\\])/,
        "Give a URL or an absolute path. A worker has no checkout in which to look up a remote's name",
      ),
  ),
  apiKeyFile: word.optional(),
  tls: z
    .union([
      z.boolean(),
      z.strictObject({
        caFile: word.optional(),
        certFile: word.optional(),
        keyFile: word.optional(),
        serverName: word.optional(),
      }),
    ])
    .optional(),
  lostAfterSeconds: quotable(z.number().min(5).max(3600)).default(25),
});

export const BACKENDS = ["auto", "local", "hub", "remote"] as const;

export const settingsFile = z.strictObject({
  models: z.enum(["presets", "inherit"]).optional(),
  fallbackModels: z.array(fallbackModel).optional(),
  foreignFolders: z.boolean().optional(),
  concurrency: count,
  providerConcurrency: z.record(z.string(), count).optional(),
  maxDepth: count,
  detach: z.boolean().optional(),
  limits: z.strictObject(limitFields).optional(),
  conversation: z.strictObject({ maxTokens: count, maxCost: dollars, maxChildren: count }).optional(),
  prices: z.record(z.string(), prices).optional(),
  providerRetrySeconds: seconds,
  approvals: z.enum(["ask", "auto"]).optional(),
  approvalTimeoutSeconds: seconds,
  answerTimeoutSeconds: seconds,
  stallTimeoutSeconds: seconds,
  commandTimeoutSeconds: seconds,
  backend: z.enum(BACKENDS).optional(),
  remote: z.strictObject({ url: z.string().optional(), token: z.string().optional() }).optional(),
  worktrees: z.strictObject({ link: paths, copy: paths, prepare: z.string().trim().min(1).optional() }).optional(),
  workers: workers.optional(),
  checks: z
    .preprocess(
      (value) => (typeof value === "string" ? [value] : value),
      z.array(z.string().trim().min(1).max(10_000)).max(20),
    )
    .optional(),
  notify: z.string().trim().min(1).max(10_000).optional(),
  context: context.optional(),
  sandbox: sandboxField.optional(),
  ...policyFields,
});

export type SettingsFile = z.output<typeof settingsFile>;
export type FallbackModel = z.output<typeof fallbackModel>;
export type Limits = Record<keyof typeof limitFields, number>;
export type ContextSettings = z.output<typeof context>;
export type WorkerSettings = z.output<typeof workers>;
export type Isolation = z.output<typeof isolation>;
export type Backend = (typeof BACKENDS)[number];

export interface Settings {
  models: "presets" | "inherit";
  fallbackModels: FallbackModel[];
  /** Whether the agents and skills of other tools are read. */
  foreignFolders: boolean;
  concurrency: number;
  /** Requests at once, by provider. */
  providerConcurrency?: Record<string, number | undefined>;
  maxDepth: number;
  /** Whether the runs that a model starts get processes of their own, where its call does not say. */
  detach: boolean;
  limits: Limits;
  conversation: { maxTokens: number; maxCost: number; maxChildren: number };
  /** US dollars for a million tokens, by `provider/model` or by the model's id. */
  prices: NonNullable<SettingsFile["prices"]>;
  /** How long an outage or a rate limit is waited out. */
  providerRetrySeconds: number;
  /** Absent: follow the parent's own approval setting. */
  approvals?: "ask" | "auto";
  approvalTimeoutSeconds: number;
  answerTimeoutSeconds: number;
  /** How long a reply may bring no content before it is asked for again. */
  stallTimeoutSeconds: number;
  commandTimeoutSeconds: number;
  backend: Backend;
  remote: { url?: string; token?: string };
  /** What a worktree gets of the ignored files, and a command to run in it first. */
  worktrees: { link: string[]; copy: string[]; prepare?: string };
  workers?: WorkerSettings;
  /** The commands that verify a change. Absent: they are detected. */
  checks?: string[];
  /** A command that is told when a top-level run ends, or something waits for the user. */
  notify?: string;
  /** Only what was chosen: the rest depends on the model. */
  context: ContextSettings;
  sandbox: SandboxSettings;
  /** From the environment only. */
  defaults: { providerId?: string; modelId?: string; preset: string; cwd?: string };
  /** Which cost caps a person set, and so should hear about when they cannot be enforced. */
  costCapChosen: { limits: boolean; conversation: boolean };
  /** Project values that were not applied. */
  ignored: string[];
}

export const DEFAULT_SETTINGS: Settings = {
  models: "presets",
  fallbackModels: [],
  foreignFolders: true,
  concurrency: 16,
  maxDepth: 2,
  detach: false,
  limits: { maxIterations: 200, maxTokens: 20_000_000, maxCost: 20, timeoutSeconds: 3600 },
  conversation: { maxTokens: 200_000_000, maxCost: 100, maxChildren: 1000 },
  providerConcurrency: {},
  prices: {},
  providerRetrySeconds: 600,
  approvalTimeoutSeconds: 300,
  answerTimeoutSeconds: 600,
  stallTimeoutSeconds: 300,
  commandTimeoutSeconds: 600,
  backend: "auto",
  remote: {},
  worktrees: { link: ["**/node_modules"], copy: [] },
  context: { models: {} },
  sandbox: { mode: "auto", write: [] },
  defaults: { preset: "phantom" },
  costCapChosen: { limits: false, conversation: false },
  ignored: [],
};
