import { onTestFinished } from "vitest";
import { startScriptedModel } from "../../src/testing/index.ts";

/** A model that answers by preset, for the bundled workflows. */
export async function castByPreset(world, parts) {
  const presetOf = ({ system }) => system.match(/^You are (\w+)/)[1];
  const model = await startScriptedModel((request) => parts[presetOf(request)](request));
  onTestFinished(model.close);
  world.setProviders({ "openai-compatible": { apiKey: "k", model: "scripted", baseUrl: `${model.origin}/v1` } });
  return (preset) => model.requests.filter((request) => presetOf(request) === preset);
}
