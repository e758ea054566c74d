import type { ModelRequest } from "../src/testing/index.ts";
import { type Comparison, onStage } from "./stage.ts";

const ALLOWANCE = 6_500;

/** The tools that installing us adds to the parent's request, as the model gets them. */
export async function schemas(): Promise<Comparison[]> {
  const offers: ModelRequest["tools"][] = [];
  const script = ({ tools }: ModelRequest) => {
    offers.push(tools);
    return "Done.";
  };
  await onStage(script, async (stage) => {
    await stage.cline("--act", "Do nothing.");
    await stage.install();
    await stage.cline("--act", "Do nothing.");
  });
  const [without = [], withUs = []] = offers;
  const ours = withUs.filter(({ name }) => !without.some((tool) => tool.name === name));
  if (ours.length === 0) throw new Error("The plugin did not load.");
  const measured = Buffer.byteLength(JSON.stringify(ours));
  const work = `The schemas of the parent's ${ours.length} tools`;
  return [{ work, measured, against: "the allowance", baseline: ALLOWANCE, unit: "bytes", target: 1 }];
}
