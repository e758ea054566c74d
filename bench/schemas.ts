import type { ModelRequest } from "../src/testing/index.ts";
import { PARENT_TOOLS } from "../src/tools/definitions.ts";
import { type Comparison, onStage } from "./stage.ts";

const ALLOWANCE = 6_500;

/** Our tools in the parent's request, as the model gets them. */
export async function schemas(): Promise<Comparison[]> {
  let ours: ModelRequest["tools"] = [];
  const script = ({ tools }: ModelRequest) => {
    ours = tools.filter(({ name }) => PARENT_TOOLS.some((tool) => tool === name));
    return "Done.";
  };
  await onStage(script, (stage) => stage.install().then(() => stage.cline("--act", "Do nothing.")));
  if (ours.length !== PARENT_TOOLS.length) throw new Error("The plugin did not load.");
  const measured = Buffer.byteLength(JSON.stringify(ours));
  const work = `The schemas of the parent's ${ours.length} tools`;
  return [{ work, measured, against: "the allowance", baseline: ALLOWANCE, unit: "bytes", target: 1 }];
}
