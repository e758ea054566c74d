import type { Checkout } from "../checkout.ts";
import { captureFiles } from "./capture.ts";
import { tellOpenSpans } from "./open-spans.ts";
import { RecordStore } from "./record-store.ts";
import { difference, updateSpans } from "./spans.ts";

/**
 * Records a merge before its first write, so that a kill cannot lose the record. Its new files wait in `prepared`.
 * The result takes the record back, for a merge that then changes nothing.
 */
export async function recordMerge(checkout: Checkout, runId: string, names: string[], prepared: string) {
  const store = new RecordStore(checkout);
  await store.create();
  const [before, after] = await Promise.all([captureFiles(store, names), captureFiles(store, names, prepared)]);
  const now = Date.now();
  const span = { runId, checkout: store.key, from: now, to: now, ...difference(before, after) };
  updateSpans(store, runId, (spans) => [...spans, span]);
  tellOpenSpans(store, span.steps);
  return () => {
    updateSpans(store, runId, (spans) => spans.slice(0, -1));
    tellOpenSpans(
      store,
      span.steps.map(({ name, before }) => ({ name, after: before })),
    );
  };
}
