export const lines = (...list) => list.map((line) => `${line}\n`).join("");

export const itemOf = ({ prompts }) => prompts[0].match(/<<(.+)>>/)[1];

/** The workflow "w": one step, with a worktree for each item. */
export function sweep(world, child, items, options = {}) {
  world.settings({ concurrency: 16 });
  const step = { preset: "anvil", foreach: items, isolation: "worktree", task: `${child.task} <<{{item}}>>` };
  world.workflow("w", { steps: { each: { ...step, ...options } } });
}

/** Holds `count` children until all have begun, so that none starts from another's work. `then` runs at that moment. */
export function allBegin(count, then = () => {}) {
  const { promise, resolve } = Promise.withResolvers();
  let begun = 0;
  return () => {
    if (++begun === count) resolve(then());
    return promise;
  };
}
