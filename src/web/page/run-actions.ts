import { useContext, useState } from "preact/hooks";
import type { PageAction } from "../../app/board/shapes.ts";
import { messageOf } from "../../system/errors.ts";
import { PageDataContext } from "./source.ts";

export interface RunActions {
  isBusy: boolean;
  outcome?: { action: PageAction["action"]; text: string; failed: boolean };
  /** Resolves to whether it worked. */
  take(action: PageAction): Promise<boolean>;
}

/** Nothing in a report. */
export function useActions(runId: string, isLive: boolean): RunActions | undefined {
  const { act } = useContext(PageDataContext);
  const [state, setState] = useState<Omit<RunActions, "take">>({ isBusy: false });
  if (!act) return undefined;
  return {
    ...state,
    isBusy: state.isBusy || !isLive,
    async take(action) {
      setState({ isBusy: true });
      const outcome = await act(runId, action).then(
        (text) => ({ text, failed: false }),
        (error) => ({ text: messageOf(error), failed: true }),
      );
      setState({ isBusy: false, outcome: { ...outcome, action: action.action } });
      return !outcome.failed;
    },
  };
}
