/** The request that the user has asked to see, while it is not on the page, and whether they have pressed Tab since. */
let wanted: { id: string; hasTabbed: boolean } | undefined;

/** Moves the focus to a request, at once or when it comes. */
export function focusRequest(id: string): void {
  wanted = { id, hasTabbed: false };
  requestShown(id);
}

export function requestShown(id: string): void {
  const request = document.getElementById(`request-${id}`);
  if (!request || wanted?.id !== id) return;
  const target = request.querySelector<HTMLElement>(wanted.hasTabbed ? ".buttons button" : ".asked");
  wanted = undefined;
  target?.focus({ preventScroll: true });
  request.scrollIntoView({ block: "nearest" });
}

/** For the button that leads there. A Tab that comes before the request counts once it is there. */
export const leadsToRequest = {
  onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Tab" || event.shiftKey || !wanted || wanted.hasTabbed) return;
    event.preventDefault();
    wanted.hasTabbed = true;
  },
  onBlur() {
    wanted = undefined;
  },
};
