import { createGuardPlugin } from "../dist/guard.mjs";

export default createGuardPlugin();
