import { render } from "preact";
import { App } from "./app.tsx";
import { openPageData, PageDataContext } from "./source.ts";
import { restoreTheme } from "./theme.ts";

restoreTheme();
render(
  <PageDataContext.Provider value={openPageData()}>
    <App />
  </PageDataContext.Provider>,
  document.getElementById("app") as HTMLElement,
);
