/** GitHub Actions obeys a line of a job's output that begins with `::` or holds `##[`. A model's text must be neither. */
export const withoutLogCommands = (text: string): string =>
  text.replace(/^([^\S\n]*)::/gm, "$1: :").replaceAll("##[", "## [");
