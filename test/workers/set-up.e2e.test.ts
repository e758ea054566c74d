import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { SDK_VERSION } from "../../src/workers/sdk.ts";
import { shell } from "../support/steps.ts";
import { createFleet } from "../support/workers.ts";
import { createWorld, ROOT } from "../support/world.ts";

let world, fleet, child;
beforeAll(async () => {
  world = await createWorld({ install: false });
  fleet = await createFleet(world);
  child = world.role(shell("env > env.txt"), "Done.");
  world.workflow("w", { steps: { work: { preset: "anvil", isolation: "worktree", task: child.task } } });
});
beforeEach(() => fleet.configure());
afterAll(() => world.close());

const RUN = ["run", "-w", "w", "--workers"];

async function refusal(running = world.crew(RUN)) {
  const before = child.requests.length;
  const { code, output } = await running;
  expect([code === 0, child.requests.length, fleet.refs()], output).toEqual([false, before, ""]);
  return output;
}

/** The package as a user has it: built, and with none of Temporal's. */
function copyOfPackage(version) {
  const folder = join(fleet.folder, `copy-${version}`);
  for (const part of ["agents", "bin", "dist"]) cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module", version }));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules/@cline"), join(folder, "node_modules/@cline"));
  return folder;
}

/** Stands before the server as Temporal Cloud does: it wants TLS, a client certificate and a key. */
async function startGateway(apiKey) {
  const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: fleet.folder, stdio: "ignore" });
  const fresh = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1";
  openssl(`${fresh} -subj /CN=authority -keyout ca.key -out ca.pem`);
  openssl(
    `${fresh} -subj /CN=crew -CA ca.pem -CAkey ca.key -keyout own.key -out own.pem -addext subjectAltName=DNS:gateway.test -addext basicConstraints=CA:FALSE`,
  );
  const [caFile, certFile, keyFile] = ["ca.pem", "own.pem", "own.key"].map((name) => join(fleet.folder, name));
  const inner = connect(`http://${fleet.server.address}`).on("error", () => {});
  const gateway = createSecureServer({
    ca: readFileSync(caFile),
    cert: readFileSync(certFile),
    key: readFileSync(keyFile),
    requestCert: true,
  });
  gateway.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== `Bearer ${apiKey}`)
      return stream.respond(
        { "content-type": "application/grpc", "grpc-status": 16, "grpc-message": "bad key" },
        { endStream: true },
      );
    const onward = inner.request({ ...headers, ":scheme": "http" }).on("error", () => stream.close());
    let trailers = {};
    onward.on("trailers", (all) => (trailers = all));
    onward.on("response", (all) => {
      if (stream.destroyed) return;
      stream.respond(all, "grpc-status" in all ? { endStream: true } : { waitForTrailers: true });
      if (!("grpc-status" in all)) onward.pipe(stream).on("wantTrailers", () => stream.sendTrailers(trailers));
    });
    stream.on("close", () => onward.close(8)).pipe(onward);
  });
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  world.onClose(() => void gateway.close());
  world.onClose(() => inner.destroy());
  return {
    address: `127.0.0.1:${gateway.address().port}`,
    tls: { caFile, certFile, keyFile, serverName: "gateway.test" },
  };
}

test("each missing part is named before anything is spent or pushed", async () => {
  expect(await refusal()).toContain('No worker serves the queue "cline-crew"');
  fleet.configure({}, { address: "127.0.0.1:1" });
  expect(await refusal()).toContain("The Temporal server at 127.0.0.1:1 does not answer");
  expect(await refusal(world.crew(["worker"]))).toContain("does not answer");
  fleet.configure({}, { namespace: "other" });
  expect(await refusal()).toContain('has no namespace "other"');
  fleet.configure({}, { gitRemote: "http://me:hunter2@127.0.0.1:1/x.git" });
  expect(await refusal(world.crew(["worker"]))).toMatch(
    /^(?!.*hunter2).*The git remote http:\/\/127.0.0.1:1\/x.git cannot be used/s,
  );
  fleet.configure({ approvals: "ask" });
  expect(await refusal()).toContain("nobody can answer on a worker");
  world.settings({});
  expect(await refusal()).toContain("Workers are not set up");
});

test("the first use says how to add Temporal's packages, and a worker of another version is named", async () => {
  const { devDependencies, dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect([devDependencies["@temporalio/worker"], Object.keys(dependencies).join().includes("temporal")]).toEqual([
    SDK_VERSION,
    false,
  ]);
  const bin = join(copyOfPackage("9.9.9"), "bin/crew.mjs");
  const folder = join(world.dataDir, "plugins/subagents/temporal");
  expect(await refusal(world.exec(process.execPath, [bin, ...RUN]))).toContain(
    `npm install --prefix ${folder} @temporalio/client@${SDK_VERSION}`,
  );

  const taskQueue = "mixed";
  const worker = await fleet.worker("newer", { bin, workers: { taskQueue }, packages: join(ROOT, "node_modules") });
  fleet.configure({}, { taskQueue });
  expect(await refusal()).toMatch(/another version of cline-crew: newer has 9\.9\.9/);
  worker.child.kill();
});

test("TLS and a key from a file or the environment reach a guarded server, and no job sees the key", async () => {
  const secure = { ...(await startGateway("s3cret-key")), taskQueue: "secure" };
  await fleet.worker("guarded", { workers: secure, env: { TEMPORAL_API_KEY: "s3cret-key" } });
  const apiKeyFile = world.write(join(world.home, "key"), "wrong\n");
  fleet.configure({}, { ...secure, apiKeyFile });
  expect(await refusal()).toContain("refused the key");

  world.write(apiKeyFile, "\uFEFFs3cret-key\r\n");
  const { code, output } = await world.crew(RUN);
  expect(code, output).toBe(0);
  expect(world.read("env.txt")).toMatch(/^(?!.*s3cret).*CREW_PORT/s);
  const { findings } = JSON.parse((await world.crew(["doctor", "--json"])).stdout);
  expect(findings.filter(({ subject }) => subject === "Workers")).toMatchObject([
    { level: "ok", summary: expect.stringContaining("answers") },
    { level: "ok", summary: 'guarded serves "secure" with 2 slots' },
    { level: "ok", summary: expect.stringContaining("takes pushes") },
  ]);
});
