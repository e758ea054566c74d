import type { Forecast } from "../ledger/pilot.ts";
import { counted, dollars, duration } from "../text/figures.ts";

/** What a step's pilot has forecast, in brief, for as long as items are left. */
export function forecastIn({ forecast, done, jobs }: { forecast?: Forecast; done: number; jobs: number }) {
  if (!forecast || done === jobs) return undefined;
  const { items, seconds } = forecast;
  return `forecast ${dollars(forecast)} and ${duration(seconds * 1000)} for ${counted(items, "item")}`;
}
