import { styleText } from "node:util";
import type { RunControl } from "../app/run-control.ts";
import type { Request, Run } from "../ledger/run.ts";
import { messageOf } from "../system/errors.ts";
import { printable } from "../text/clip.ts";
import { editDiffOf } from "../view/edit-diff.ts";
import { askOf } from "../view/table.ts";
import { bindKey, readLine } from "./keys.ts";

/** No keys count for so long after a request has gone, so that a late or doubled one cannot answer the next. */
const REST_MS = 500;
const STYLES = { heading: "bold", context: "reset", added: "green", removed: "red" } as const;

interface Asked {
  run: Run;
  request: Request;
  gone: AbortController;
  /** Present while a comment is being typed. */
  comment?: string;
}

interface Screen {
  /** Prints text that stays, however long it is. */
  print(text: string): void;
  /** Says that `line` has changed. */
  redraw(): void;
}

/** Puts a run's approvals to the user, one at a time, and takes each answer from a key. */
export class ApprovalPrompt {
  readonly #runs: RunControl;
  readonly #screen: Screen;
  #asked?: Asked;
  #waiting = 0;
  #restUntil = 0;

  constructor(runs: RunControl, screen: Screen) {
    this.#runs = runs;
    this.#screen = screen;
  }

  /** What the keys do now. Nothing while no approval is shown. */
  get line(): string | undefined {
    if (!this.#asked) return undefined;
    const { run, comment } = this.#asked;
    if (comment !== undefined) return `Deny with a comment (Enter sends it, Esc goes back): ${printable(comment)}`;
    const more = this.#waiting > 1 ? ` (${this.#waiting - 1} more waiting)` : "";
    const keys = "y approves, n denies, c denies with a comment";
    return styleText("yellow", `${printable(run.label)} waits for you: ${keys}${more}`, { stream: process.stderr });
  }

  /** Call it with the runs as they now stand. An approval may have been answered elsewhere, or have run out. */
  update(family: readonly Run[]): void {
    const ids = new Set(family.map(({ id }) => id));
    const waiting = this.#runs.approvals().filter(({ run }) => ids.has(run.id));
    this.#waiting = waiting.length;
    if (this.#asked && !waiting.some(({ request }) => request.id === this.#asked?.request.id)) this.close();
    const [next] = waiting;
    if (next && !this.#asked && Date.now() >= this.#restUntil) this.#ask({ ...next, gone: new AbortController() });
  }

  close(): void {
    this.#asked?.gone.abort();
    this.#asked = undefined;
    this.#restUntil = Date.now() + REST_MS;
  }

  #ask(asked: Asked): void {
    const unbind = [
      bindKey("y", () => this.#answer(asked, "approve")),
      bindKey("n", () => this.#answer(asked, "deny")),
      bindKey("c", () => void this.#denyWithComment(asked)),
    ];
    asked.gone.signal.addEventListener("abort", () => {
      for (const release of unbind) release();
    });
    this.#asked = asked;
    this.#screen.print(`\n${this.#describe(asked)}\n`);
  }

  #describe({ run, request }: Asked): string {
    const diff = editDiffOf(request.text);
    if (!diff) return askOf(this.#runs.summary(run), "crew").join("\n");
    return [
      `${printable(run.label)} asks to make this edit:`,
      ...diff.map(({ kind, text }) => styleText(STYLES[kind], text, { stream: process.stderr })),
      `  crew approve ${request.id}, or crew deny ${request.id}`,
    ].join("\n");
  }

  async #denyWithComment(asked: Asked): Promise<void> {
    const show = (typed?: string) => {
      asked.comment = typed;
      this.#screen.redraw();
    };
    const comment = await readLine(show, asked.gone.signal);
    if (comment === undefined) show(undefined);
    else this.#answer(asked, "deny", comment);
  }

  #answer({ run, request }: Asked, verdict: "approve" | "deny", comment?: string): void {
    this.close();
    try {
      this.#runs.decideCall(verdict, run.id, request.id, comment);
      this.#screen.print(verdict === "approve" ? "Approved." : printable(`Denied. ${comment ?? ""}`.trim()));
    } catch (error) {
      this.#screen.print(printable(messageOf(error)));
    }
    this.#screen.redraw();
  }
}
