import { digest, type Prompt, unmarked } from "./formats/format.ts";

const CHARACTERS_PER_TOKEN = 4;
/** No shorter prefix is cached. */
const MIN_TOKENS = 1024;
/** A cache without marks matches in steps of this many tokens. */
const STEP_TOKENS = 128;
/** A mark finds an earlier entry only among this many blocks that end with its own. */
const LOOK_BACK = 20;

/** A request's input tokens, and how many of them were read from the cache and written to it. */
export interface InputTokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
}

interface Prefix {
  key: string;
  tokens: number;
}

/** A provider's prompt cache, one for each model. Nothing in it expires. */
export class PromptCache {
  readonly #keys = new Set<string>();

  /** Call `store` when the reply begins: until then, requests with the same prefix miss too. */
  look(model: string, { blocks, marks }: Prompt): { tokens: InputTokens; store(): void } {
    const texts = blocks.map(unmarked);
    const prefixes = prefixesOf(model, marks ? texts : steps(texts.join("")));
    const reachable = marks?.flatMap((mark) => prefixes.slice(Math.max(0, mark + 1 - LOOK_BACK), mark + 1)) ?? prefixes;
    const written = prefixes.filter(({ tokens }, index) => tokens >= MIN_TOKENS && (marks?.includes(index) ?? true));
    const cacheRead = reachable.findLast(({ key }) => this.#keys.has(key))?.tokens ?? 0;
    const cacheWrite = marks ? Math.max(0, (written.at(-1)?.tokens ?? 0) - cacheRead) : 0;
    return {
      tokens: { input: prefixes.at(-1)?.tokens ?? 0, cacheRead, cacheWrite },
      store: () => {
        for (const { key } of written) this.#keys.add(key);
      },
    };
  }
}

function steps(text: string): string[] {
  const size = STEP_TOKENS * CHARACTERS_PER_TOKEN;
  return Array.from({ length: Math.ceil(text.length / size) }, (_, at) => text.slice(at * size, (at + 1) * size));
}

function prefixesOf(model: string, pieces: string[]): Prefix[] {
  let [key, characters] = [model, 0];
  return pieces.map((piece) => {
    key = digest(key + piece);
    characters += piece.length;
    return { key, tokens: Math.ceil(characters / CHARACTERS_PER_TOKEN) };
  });
}
