import * as z from "zod";
import { EFFORTS, respeltEffort } from "./effort-levels.ts";

export const effort = z.preprocess(respeltEffort, z.enum(EFFORTS).optional());
