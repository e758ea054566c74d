// A prompt cache serves the start that two requests share. So what tells siblings apart comes last in a first message:
// the background, then the task, then the child's own place.

const TASK_FOLLOWS = "your only task is this:\n\n";
const PLACE_FOLLOWS = "\n\n[crew] Working directory: ";

/** `background` must end in the middle of a sentence. */
export const taskAfter = (background: string, task: string) => `${background} ${TASK_FOLLOWS}${task}`;

export const placeNote = (place: string, more?: string) => `${PLACE_FOLLOWS}${place}${more ? `\n${more}` : ""}`;

/** The same text in up to three pieces, cut where a sibling's is most likely to begin to differ. */
export function splitForCache(text: string): string[] {
  const [intro, place] = [text.indexOf(TASK_FOLLOWS), text.lastIndexOf(PLACE_FOLLOWS)];
  if (intro === -1 && place === -1) return [text];
  const task = (place === -1 ? text : text.slice(0, place)).trimEnd();
  const after = (mark: string, at = task.lastIndexOf(mark)) => (at === -1 ? 0 : at + mark.length);
  const lastSentence = Math.max(...["\n", ". "].map((mark) => after(mark)));
  const likely = new Set([after(TASK_FOLLOWS, intro), lastSentence, after("\n\n"), Math.max(0, place)]);
  const cuts = [...likely].filter((at) => at > 0).slice(0, 2);
  const pieces = [0, ...cuts.sort((a, b) => a - b)].map((at, index, all) => text.slice(at, all[index + 1]));
  // Providers refuse a blank piece.
  return pieces.every((piece) => piece.trim()) ? pieces : [text];
}
