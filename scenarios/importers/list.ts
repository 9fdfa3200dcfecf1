import type { Importer } from "./importer.js";

// biome-ignore format: one line each
export const IMPORTERS: Importer[] = [
];
