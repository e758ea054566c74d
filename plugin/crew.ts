// Only a .ts entry can find the host's SDK. The rest is prebuilt, to keep it away from Cline's transpiler.
import { createCrewPlugin } from "../dist/crew.mjs";

export default createCrewPlugin({ resolveSdk: () => import.meta.resolve("@cline/core") });
