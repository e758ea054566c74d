import type { Block, Message } from "../src/context/messages.ts";
import { CHARS_PER_TOKEN } from "../src/context/size.ts";

/** A made-up coding conversation of about `tokens`: it reads, edits and tests a few files, then moves on to others. */
export function madeUpConversation(tokens: number): Message[] {
  const messages: Message[] = [];
  let chars = 0;
  const add = (role: string, ...content: Block[]) => {
    messages.push({ role, content });
    chars += JSON.stringify(content).length;
  };
  const line = (file: number, at: number) => `\tconst value${at} = lookUp("module-${file}", ${at}) ?? fallback;`;
  const lines = (count: number, text: (at: number) => string) =>
    Array.from({ length: count }, (_, at) => text(at)).join("\n");

  for (let step = 0; chars < tokens * CHARS_PER_TOKEN; step++) {
    const file = Math.floor(step / 12);
    const path = `/project/src/module-${file}.ts`;
    const id = `call_${step}`;
    const act = (name: string, input: object, content: unknown) => {
      add("assistant", { type: "text", text: `Next is step ${step}.` }, { type: "tool_use", id, name, input });
      add("user", { type: "tool_result", tool_use_id: id, name, content });
    };
    if (step % 24 === 0) {
      if (step > 0) add("assistant", { type: "text", text: lines(15, (at) => `- Point ${at} of the work so far.`) });
      add("user", { type: "text", text: `Now rename the values in module ${file} and the next.` });
    }
    if (step % 12 === 0) {
      const result = lines(100 + ((file * 37) % 300), (at) => `${at + 1} | ${line(file, at)}`);
      act("read_files", { files: [{ path }] }, [{ query: path, result, success: true }]);
    } else if (step % 2 === 1) {
      const old_text = line(file, step % 100);
      const content = JSON.stringify({ query: `edit:${path}`, result: "Edited.", success: true });
      act("editor", { path, old_text, new_text: old_text.replace("value", "found") }, content);
    } else {
      const query = `npm test -- module-${file} --seed ${step}`;
      const result = lines(10 + ((step * 13) % 120), (at) => `ok ${at} - module-${file} keeps its promise`);
      act("run_commands", { commands: [query] }, [{ query, result, success: true }]);
    }
  }
  return messages;
}
