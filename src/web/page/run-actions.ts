import { useContext, useState } from "preact/hooks";
import type { BoardRun, PageAction } from "../../app/board/shapes.ts";
import { messageOf } from "../../system/errors.ts";
import { type Outcome, stillHolds } from "./outcome.ts";
import { PageDataContext } from "./source.ts";

export interface RunActions {
  isBusy: boolean;
  /** What came of the last action, for as long as that is true of the run. */
  outcome?: Outcome;
  /** Resolves to whether it worked. */
  take(action: PageAction): Promise<boolean>;
}

/** Nothing in a report. */
export function useActions(run: BoardRun | undefined, deeds: number, isLive: boolean): RunActions | undefined {
  const { act } = useContext(PageDataContext);
  const [state, setState] = useState<Omit<RunActions, "take">>({ isBusy: false });
  if (!act || !run) return undefined;
  return {
    outcome: state.outcome && stillHolds(state.outcome, run, deeds) ? state.outcome : undefined,
    isBusy: state.isBusy || !isLive,
    async take(action) {
      setState({ isBusy: true });
      const outcome = await act(run.id, action).then(
        (text) => ({ text, failed: false }),
        (error) => ({ text: messageOf(error), failed: true }),
      );
      setState({ isBusy: false, outcome: { ...outcome, action: action.action, status: run.status, deeds } });
      return !outcome.failed;
    },
  };
}
