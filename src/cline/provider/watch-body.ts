/** The same response, whose text `see` is shown as it is read, until it returns true. `onEnd` hears of any end. */
export function watchBody(response: Response, see: (text: string) => boolean, onEnd?: () => void): Response {
  const decoder = new TextDecoder();
  let hasSeenEnough = false;
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if (!hasSeenEnough) hasSeenEnough = see(decoder.decode(chunk, { stream: true }));
      controller.enqueue(chunk);
    },
  });
  // The reader gets any error.
  Promise.resolve(response.body?.pipeTo(writable))
    .catch(() => {})
    .then(onEnd);
  return response.body ? new Response(readable, response) : response;
}
