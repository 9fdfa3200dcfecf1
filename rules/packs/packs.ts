import type { PACK_NAMES, Rule } from "../schema.js";
import { destructive } from "./destructive.js";
import { gitHygiene } from "./git-hygiene.js";
import { secrets } from "./secrets.js";

export const PACKS: Record<(typeof PACK_NAMES)[number], Rule[]> = {
  destructive,
  secrets,
  "git-hygiene": gitHygiene,
};
