import { type FileAccess, touchesOf } from "./calls.ts";
import type { ModelReply, Output } from "./exchanges.ts";

/** These bound the work of one cut, however long the history. */
const MOST_FILES = 40;
const MOST_PIECES = 60;
const TELLING_CHARS = 600;

/** A part of what the conversation knows of a file's text. */
export interface KnownText {
  touch: FileAccess;
  reply: ModelReply;
  /** The part of the reply's results that holds it. None where it is in a call's input. */
  outputs: Output[];
  /** Where the history stood when an edit last quoted from it. */
  quotedAt: number;
}

interface File {
  path: string;
  /** Its last whole text and all that followed, newest first. A piece is out of date without the newer edits. */
  pieces: KnownText[];
  isChanged: boolean;
}

/** Follows which files are being worked on, and where in the history their current text is. */
export class WorkingSet {
  /** The most recently touched first. */
  readonly files: File[] = [];

  note(reply: ModelReply): void {
    for (const call of reply.calls) for (const touch of touchesOf(call)) this.#add(touch, reply);
  }

  /** The text that the model works from, for each file that it has touched since that point of the history. */
  inUseSince(since: number): KnownText[][] {
    // By its end, so that a large read is not lost for reaching back beyond that point.
    const isEarlier = ({ reply }: KnownText) => reply.start + reply.size <= since;
    const idle = this.files.findIndex(({ pieces }) => isEarlier(pieces[0] as KnownText));
    return this.files.slice(0, idle === -1 ? undefined : idle).map((file) => piecesInUse(file, since));
  }

  #add(touch: FileAccess, reply: ModelReply): void {
    const { path, isWhole, range, replaced } = touch;
    const known = this.files.findIndex((file) => file.path === path);
    const [file = { path, pieces: [], isChanged: false }] = known === -1 ? [] : this.files.splice(known, 1);
    if (this.files.unshift(file) > MOST_FILES) this.files.pop();
    file.isChanged ||= touch.changes;

    if (replaced) {
      const line = tellingLine(replaced);
      const source = file.pieces.find((piece) => piece.touch.text?.includes(line));
      if (source) source.quotedAt = reply.start;
    }
    if (isWhole) file.pieces = [];
    else if (range) file.pieces = file.pieces.filter((piece) => piece.touch.range !== range);
    if (file.pieces.unshift({ touch, reply, outputs: touch.output ? [touch.output] : [], quotedAt: -1 }) > MOST_PIECES)
      file.pieces.pop();
  }
}

/** Reads number their lines, so only a single line can be found in one. The longest is the least ambiguous. */
function tellingLine(text: string): string {
  let longest = "";
  for (const line of text.slice(0, TELLING_CHARS).split("\n")) if (line.length > longest.length) longest = line;
  return longest.trim();
}

/** A file's latest read, what edits have quoted since, and the edits after those. */
function piecesInUse({ pieces }: File, since: number): KnownText[] {
  const latestSight = pieces.findIndex(({ touch }) => touch.isWhole || !touch.changes);
  const oldestQuoted = pieces.findLastIndex(({ quotedAt }) => quotedAt >= since);
  const last = latestSight === -1 ? pieces.length : Math.max(latestSight, oldestQuoted);
  return pieces.filter(
    ({ touch, quotedAt }, index) => index <= last && (touch.changes || index === latestSight || quotedAt >= since),
  );
}
