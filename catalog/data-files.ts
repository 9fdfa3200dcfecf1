// Files that hold values, as opposed to code. Paths are as in file-roles.ts.
import { isData, isTestConfig } from "./file-roles.js";
import { isCode } from "./languages.js";

const VALUES = /\.(json|txt|log|xml|npz|pkl|pickle|pth?|h5|onnx|safetensors|bin)$/i;
const SETTINGS =
  /(^|\/)(\.[^/]+|[^/]*(config|settings|schema|lock|requirements|constraints|CMakeLists)[^/]*)$/i;
const OUTPUT_FOLDER = /(^|\/)(out(put)?s?|results?|reports?)\//;

/** Records, measurements or weights, or settings in one of their formats. */
export const holdsValues = (path: string) =>
  !isCode(path) && !isTestConfig(path) && (isData(path) || VALUES.test(path));
export const isSettings = (path: string) => SETTINGS.test(path);
export const isDatabase = (path: string) => /\.(sqlite3?|db)$/.test(path);
export const isInOutputFolder = (path: string) => OUTPUT_FOLDER.test(path);
export const isFixture = (path: string) => /(^|\/)(testdata|_*fixtures?_*|examples?)\//i.test(path);
