import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { shell } from "../support/steps.ts";
import { createFleet, workerOf } from "../support/workers.ts";
import { gate, until } from "../support/world.ts";

const ip = (line) => execFileSync("ip", line.split(" "));
const canMakeNamespaces = process.getuid() === 0 && spawnSync("unshare", ["-n", "ip", "link"]).status === 0;

/** A network namespace that reaches this one through a single cable. */
function makeHost() {
  const number = randomInt(1, 255);
  const [name, net] = [`crew${process.pid}`, `10.213.${number}`];
  ip(`netns add ${name}`);
  onTestFinished(() => void ip(`netns delete ${name}`));
  ip(`link add ${name} type veth peer name eth0 netns ${name}`);
  for (const line of [`addr add ${net}.1/30 dev ${name}`, `link set ${name} up`]) ip(line);
  for (const line of [`addr add ${net}.2/30 dev eth0`, "link set eth0 up", "link set lo up"]) ip(`-n ${name} ${line}`);

  async function serve(onConnection) {
    const server = createServer(onConnection).listen(0, `${net}.1`);
    await once(server, "listening");
    onTestFinished(() => void server.close());
    return `${net}.1:${server.address().port}`;
  }
  const join = (socket, input, output) => {
    for (const stream of [socket, input]) stream.on("error", () => {});
    socket.pipe(input);
    output.pipe(socket);
  };
  return {
    prefix: ["ip", "netns", "exec", name],
    setCable: (state) => ip(`link set ${name} ${state}`),
    forward: (port) =>
      serve((socket) => {
        const inner = connect(port, "127.0.0.1");
        join(socket, inner, inner);
      }),
    serveGit: (folder, env) =>
      serve((socket) => {
        const flags = ["--inetd", "--export-all", "--enable=receive-pack", `--base-path=${folder}`];
        const { stdin, stdout } = spawn("git", ["daemon", ...flags], { env, stdio: ["pipe", "pipe", "ignore"] });
        join(socket, stdin, stdout);
      }),
  };
}

test.runIf(canMakeNamespaces)("a cut-off worker's job goes to another, and its own work never lands", async () => {
  const host = makeHost();
  const world = await createFakeWorld();
  onTestFinished(() => world.close());
  const fleet = await createFleet(world);
  const far = await fleet.worker("far", {
    prefix: host.prefix,
    origin: `http://${await host.forward(new URL(world.model.origin).port)}`,
    workers: {
      address: await host.forward(fleet.server.port),
      gitRemote: `git://${await host.serveGit(fleet.folder, world.env)}/remote.git`,
    },
  });
  const paid = (reply) => ({ ...reply, usage: { input: 100, output: 10, cost: 1 } });
  const [farReply, nearReply] = [gate({ text: "Done afar." }), gate(paid({ text: "Done." }))];
  const child = world.role((request) => {
    const name = workerOf(request);
    if (request.turn === 0) return paid(shell(`echo ${name} >> done; touch by-${name}`));
    return name === "far" ? farReply() : nearReply();
  });
  world.workflow("w", { steps: { work: { preset: "anvil", isolation: "worktree", task: child.task } } });

  const running = world.crew(["run", "-w", "w", "--workers", "--json"]);
  await until(() => child.requests.length === 2);
  await fleet.worker("near");
  host.setCable("down");
  await until(() => child.requests.length === 4);
  host.setCable("up");
  farReply.open();
  await until(() => far.said().includes("A job failed here"));
  nearReply.open();

  const { code, output, stdout } = await running;
  expect(code, output).toBe(0);
  expect(child.requests.map(workerOf)).toEqual(["far", "far", "near", "near"]);
  expect([world.git("status", "--short"), world.read("done")]).toEqual(["?? by-near\n?? done\n", "near\n"]);
  expect([JSON.parse(stdout).cost, fleet.refs()]).toEqual([3, ""]);
});
