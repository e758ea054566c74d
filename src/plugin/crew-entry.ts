import { existsSync } from "node:fs";
import type { AgentExtension, Message } from "@cline/shared";
import { PACKAGE_NAME } from "../cline/files/package.ts";
import { resolvePaths } from "../cline/files/paths.ts";
import { readManifest } from "../cline/files/user-files.ts";
import { CONTEXT_BUILDER } from "../cline/runner/folding.ts";
import { fold } from "../context/fold.ts";
import { foldPolicyFor } from "../context/limits.ts";
import { mostTokensIn } from "../context/size.ts";
import { isRunId } from "../crew/run-id.ts";
import { messageOf } from "../system/errors.ts";
import { foretellsChild } from "./intent.ts";
import type { ParentContext } from "./parent-context.ts";
import { PARENT_OFFER } from "./parent-offer.ts";
import type { ParentSession } from "./parent-session.ts";

/** A time-out would kill the worker and every child in it, so the tools keep time themselves. */
const NEVER_MS = 2 ** 31 - 1;
/** Long enough for a prompt that comes with the resume to have started its turn, which a steer must not race. */
const RESUME_DELAY_MS = 2_000;
/** Lets the parent's request leave first. */
const WARM_UP_DELAY_MS = 100;
/** A shorter history is never folded, so a short session reads no settings. */
const FOLDS_FROM_TOKENS = 8_000;
const DEFAULT_POLICY = foldPolicyFor({});

export interface EntryOptions {
  /** The URL of the host's `@cline/core`. */
  resolveSdk(): string;
}

/** The `crew` entry. It registers no hooks, and loads the rest of the package only when a session needs it. */
export function createCrewPlugin(options: EntryOptions): AgentExtension {
  return {
    name: PACKAGE_NAME,
    manifest: { capabilities: ["tools", "commands", "rules", "messageBuilders"] },
    setup(api, context) {
      const conversation = context.session?.sessionId;
      // In sandbox mode Cline loads us into our own children too.
      if (conversation && isRunId(conversation)) return;
      const paths = resolvePaths(process.env);
      const log = (error: unknown) => context.logger?.log(`${PACKAGE_NAME}: ${messageOf(error)}`, { severity: "warn" });

      let opening: Promise<ParentSession> | undefined;
      const session = (sessionId = conversation ?? "") => {
        opening ??= import("./parent-session.ts").then(
          ({ ParentSession }) => new ParentSession({ ...options, conversation: sessionId, paths, context, log }),
        );
        return opening;
      };
      // A new session has no manifest yet. One that has was resumed, or has lost its earlier worker.
      const manifest = conversation && existsSync(paths.ledger) ? readManifest(paths, conversation) : undefined;
      const whenInUse = async (work: (session: ParentSession) => void | Promise<void>) => {
        if (opening || manifest) await session().then(work).catch(log);
      };

      let isWarm = false;
      let parentContext: ParentContext | undefined;
      let latest: Message[] | undefined;
      const openContext = async () => {
        const { ParentContext } = await import("./parent-context.ts");
        parentContext ??= new ParentContext({ ...options, conversation: conversation ?? "", paths, context, log });
        return parentContext;
      };
      const isLong = (messages: Message[]) => mostTokensIn(messages) >= FOLDS_FROM_TOKENS;
      const beforeFolding = async (messages: Message[]) => {
        await whenInUse((parent) => parent.observe(messages));
        if (isLong(messages))
          await openContext()
            .then((opened) => opened.prepare(messages))
            .catch(log);
        return messages;
      };

      for (const { name, ...description } of PARENT_OFFER.tools) {
        api.registerTool({
          name,
          ...description,
          timeoutMs: NEVER_MS,
          retryable: false,
          ...(name === "start_subagent" && { executionMode: "parallel" }),
          execute: (input, call) =>
            session(conversation ?? call.sessionId).then(
              (parent) => parent.runTool(name, input, call),
              (error) => ({ error: `${PACKAGE_NAME} did not load: ${messageOf(error)}` }),
            ),
        });
      }
      api.registerRule({ id: "cline-crew-delegation", content: PARENT_OFFER.rule });
      api.registerCommand({
        name: "crew",
        description: "List this conversation's subagents, answer one (/crew approve|deny [id]), or see /crew context",
        handler: (input) =>
          (/^\s*context\b/i.test(input)
            ? openContext().then((opened) => opened.describe(latest))
            : session().then((parent) => parent.runCommand(input))
          ).catch(messageOf),
      });
      // Unlike a hook, a builder may take a minute. This one changes nothing: it looks for receipts in the unfolded
      // history, and does the waiting that the next one must not.
      api.registerMessageBuilder({
        name: "cline-crew-receipts",
        build: (messages) => (opening || manifest || isLong(messages) ? beforeFolding(messages) : messages),
      });
      api.registerMessageBuilder({
        name: CONTEXT_BUILDER,
        build(messages) {
          latest = messages;
          if (!isWarm && foretellsChild(messages)) {
            isWarm = true;
            setTimeout(
              () =>
                session()
                  .then((parent) => parent.warmUp())
                  .catch(log),
              WARM_UP_DELAY_MS,
            ).unref();
          }
          const policy = parentContext?.policy ?? DEFAULT_POLICY;
          return policy.enabled ? fold(messages, policy, log) : messages;
        },
      });

      if (manifest?.interactive) setTimeout(() => whenInUse((parent) => parent.wake()), RESUME_DELAY_MS).unref();
      context.onDispose?.(() => opening && whenInUse((parent) => parent.dispose()));
    },
  };
}
