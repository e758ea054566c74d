import { afterAll, expect, test } from "vitest";
import { judge } from "../../src/guard/judge.ts";
import { publicationsIn } from "../../src/guard/publications.ts";
import { defaultPolicy } from "../../src/settings/policy.ts";
import { splitRule } from "../../src/settings/rule-syntax.ts";
import { guardedProject } from "../support/guarded-project.ts";

const { ruleFor, context, git, remove } = guardedProject();
afterAll(remove);
git("tag", "spring");

function namedIn(command) {
  return publicationsIn(judge([{ kind: "run", command }], { context, policy: defaultPolicy() }));
}
const rows = (outcome, ...commands) => commands.map((command) => [command, outcome]);

test("each kind is named, and is held in a detached run where it reaches other people", () => {
  const expected = [
    ...rows(
      "push, held",
      "git push",
      "git -C . push up HEAD:release/3",
      "git push origin spring",
      "git push origin mine --tags",
      "gh pr merge 3 --squash",
      "retry 3 git push origin develop",
    ),
    ...rows("push", "git push -u origin mine", "git switch -c mine && git push"),
    ...rows(
      "publication, held",
      "pnpm -r publish",
      "yarn npm publish",
      "cargo publish -p core",
      "python3 -m twine upload dist/*",
      "gem push a.gem",
      "./gradlew publish",
      "mvn clean deploy",
      "docker buildx build --push .",
      "gh release create v2",
      "npx semantic-release",
      "npm run release",
    ),
    ...rows(
      "deployment, held",
      "fly deploy",
      "npx wrangler deploy",
      "netlify deploy --prod",
      "terraform apply",
      "kubectl apply -f k8s",
      "helm upgrade shop chart",
      "gcloud run deploy web",
      "make deploy",
      "npm run deploy",
      "bash scripts/deploy.sh",
      "firebase deploy --only hosting",
    ),
    ...rows("publication", "docker push localhost:5000/shop"),
    ...rows(
      "deployment",
      "vercel",
      "netlify deploy",
      "kubectl --context kind-test apply -f k8s",
      "./deploy.sh staging",
    ),
    ...rows(
      "",
      "git push -n origin main",
      "git pull",
      "npm pack",
      "npm view publish",
      "dotnet publish",
      "./gradlew publishToMavenLocal",
      "make release",
      "make -n deploy",
      "cat deploy.sh",
      "mkdir deploy",
      "pytest deploy tests",
      "kubectl get deploy",
      "vercel env ls",
      "vercel --version",
      "terraform plan",
      "gh release list",
      "echo npm publish",
      "git commit -m 'git push'",
    ),
  ];
  const outcomeOf = (command) =>
    [
      ...namedIn(command).map(({ kind }) => kind),
      ...(ruleFor(command, { isDetached: true }) === "publish" ? ["held"] : []),
    ].join(", ");
  expect(expected.map(([command]) => [command, outcomeOf(command)])).toEqual(expected);
  expect(expected.filter(([command]) => ruleFor(command))).toEqual([]);
});

test("it is named with its variables filled in and its secrets hidden", () => {
  const named = namedIn("for b in one two; do git push https://me:hunter2@example.com/a.git $b; done");
  expect(named.map(({ command }) => command)).toEqual(
    ["one", "two"].map((b) => `git push https://me:[redacted]@example.com/a.git ${b}`),
  );
});

test("a rule of the user's lifts the question, or extends it to every run", () => {
  const commands = ["git push origin main", "npm publish", "git push origin mine", "git push -f origin main"];
  const under = (verdict, rule, isDetached, off = []) =>
    commands.map((command) =>
      ruleFor(command, { isDetached, policy: { ...defaultPolicy(), off, rules: [{ verdict, rule, file: "f" }] } }),
    );
  expect(under("allow", "Publish", true)).toEqual([undefined, undefined, undefined, "git-force-push"]);
  expect(under("allow", "Publish(push)", true)).toEqual([undefined, "publish", undefined, "git-force-push"]);
  expect(under("allow", "Bash(npm publish)", true)).toEqual(["publish", undefined, undefined, "git-force-push"]);
  expect(under("allow", "Bash(ls)", true, ["publish"])).toEqual([undefined, undefined, undefined, "git-force-push"]);
  expect(under("ask", "Publish", false)).toEqual(["Publish", "Publish", undefined, "git-force-push"]);
  expect(splitRule("Publish(npm)")).toBeUndefined();
});
