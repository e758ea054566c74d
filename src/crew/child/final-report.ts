/** How many replies before the last may hold the report. */
const LOOK_BACK = 4;
/** Sizes are in bytes of UTF-8, which differ less between languages than characters do. */
const MOST_SIGN_OFF_BYTES = 500;
/** Less than this beside a call is taken for a word on what the call is for. */
const LEAST_REPORT_BYTES = 160;
const POINTS_BACK =
  /\b(above(?! \W?\d)|(previous|earlier|preceding|prior|last) (message|reply|response|turn)|(given|provided|reported|stated|written) (earlier|already))\b/i;

const sizeOf = (text: string) => Buffer.byteLength(text.trim());

/** Puts together what a child's parent is to receive, since models do not always leave it for their last reply. */
export class FinalReport {
  #earlier: string[] = [];
  #beforePause: string[] = [];

  /** A whole reply after which the child went on. */
  wentOn(text: string): void {
    this.#earlier = [...this.#earlier, this.#resumed(text)].slice(-LOOK_BACK);
  }

  /** The provider paused a reply, whose rest is the next one. */
  paused(text: string): void {
    this.#beforePause.push(text);
  }

  /** The last reply. Where that only signs off, the report that came just before is put in front of it. */
  endingWith(text: string): string {
    const last = this.#resumed(text);
    const size = sizeOf(last);
    const pointsBack = POINTS_BACK.test(last);
    const isSignOff = pointsBack || size <= MOST_SIGN_OFF_BYTES;
    const least = size < LEAST_REPORT_BYTES && pointsBack ? 1 : Math.max(LEAST_REPORT_BYTES, 2 * size);
    const longest = Math.max(...this.#earlier.map(sizeOf));
    // A report may come in parts, and a short word between them and the end is no loss.
    const start = this.#earlier.findIndex((it) => sizeOf(it) >= Math.max(least, longest / 2));
    const report = !isSignOff || start < 0 ? last : joined([...this.#earlier.slice(start), last]);
    // A failed check or a late message sends the child back to work, and its next ending may point here.
    this.#earlier = [report];
    return report;
  }

  #resumed(text: string): string {
    return this.#beforePause.length > 0 ? joined([...this.#beforePause.splice(0), text]) : text;
  }
}

function joined(texts: string[]): string {
  return texts.flatMap((text) => text.trim() || []).join("\n\n");
}
