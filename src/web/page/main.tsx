import { render } from "preact";
import { App } from "./app.tsx";
import { openSource, SourceContext } from "./source.ts";

render(
  <SourceContext.Provider value={openSource()}>
    <App />
  </SourceContext.Provider>,
  document.getElementById("app") as HTMLElement,
);
