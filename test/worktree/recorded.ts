import { Checkout } from "../../src/worktree/checkout.ts";
import { finishPending } from "../../src/worktree/journal.ts";
import { netChange, patchOfSteps, treeBefore } from "../../src/worktree/record/net-change.ts";
import { closeLeftSpans, closeSpan, openSpan } from "../../src/worktree/record/open-spans.ts";
import { RecordStore } from "../../src/worktree/record/record-store.ts";
import { spansOf } from "../../src/worktree/record/spans.ts";
import { undoSpans } from "../../src/worktree/record/undo.ts";

/** One run's record in the checkout `root`, without a ledger. */
export function recordedRun(root, env, id = "one") {
  const holding = async (work) => {
    const store = new RecordStore(await Checkout.around(root, env));
    return store.checkout.hold(() => finishPending(store.checkout).then(() => work(store)));
  };
  const spans = (store, undone = false) => spansOf(store, id).filter(({ undoneAt }) => !!undoneAt === undone);
  const net = (use) => holding(async (store) => use(store, (await netChange(store, spans(store))).steps));
  /** Resolves to the function that ends the call. With `named`, it is a call of an edit tool. */
  const begin = async (named) => {
    const scope = { named: named ?? [], isExact: !!named, since: Date.now() };
    const token = await holding((store) => openSpan(store, id, scope));
    return () => holding((store) => closeSpan(store, token));
  };
  return {
    holding,
    begin,
    async call(work, named) {
      const end = await begin(named);
      await work();
      return end();
    },
    recover: () => holding((store) => closeLeftSpans(store, [id])),
    names: () => net((_, steps) => steps.map(({ name }) => name).sort()),
    patch: () => net(patchOfSteps),
    startingFile: (name) =>
      net(async (store, steps) =>
        store.checkout.git.run(["cat-file", "blob", `${await treeBefore(store, steps)}:${name}`]),
      ),
    undo: () => holding((store) => undoSpans(store, spans(store), false)),
    redo: () => holding((store) => undoSpans(store, spans(store, true), true)),
  };
}
