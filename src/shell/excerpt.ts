import { stripVTControlCharacters } from "node:util";

/** The start and the end of a stream of any length. The end gets more room, because failures are summed up there. */
export class Excerpt {
  readonly #head: number;
  readonly #tail: number;
  #text = "";
  #dropped = 0;

  constructor(maxChars: number) {
    this.#head = Math.floor(maxChars / 4);
    this.#tail = maxChars - this.#head;
  }

  add(text: string): void {
    this.#text += text;
    const excess = this.#text.length - this.#head - this.#tail;
    if (excess <= 0) return;
    this.#dropped += excess;
    this.#text = this.#text.slice(0, this.#head) + this.#text.slice(-this.#tail);
  }

  toString(): string {
    const gap = this.#dropped > 0 ? `\n[${this.#dropped} characters left out]\n` : "";
    const text = this.#text.slice(0, this.#head) + gap + this.#text.slice(this.#head);
    return stripVTControlCharacters(text).toWellFormed();
  }
}
