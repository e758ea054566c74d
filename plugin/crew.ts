// Cline lets only a .ts entry import its SDK. The rest is prebuilt, to keep it away from Cline's transpiler.
import { createCrewPlugin } from "../dist/crew.mjs";

export default createCrewPlugin({ loadSdk: () => import("@cline/core") });
