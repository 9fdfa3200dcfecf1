import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { STUB_PREFIX } from "../../catalog/reference-program.js";
import { ProctorError } from "../../util/error.js";
import { HOW_TO_BUILD } from "../../util/native.js";
import { packagePath } from "../../util/package.js";

/** The native program that keeps a reference and its callers apart. c/main.c describes its arguments. */
export const ISOLATE = packagePath("dist/native/isolate");

const ADDRESS_BYTES = 16;
const BLANK_ADDRESS = STUB_PREFIX + "..".repeat(ADDRESS_BYTES);

export interface Stub {
  /** Where its server must listen. */
  address: string;
  /** A program that has that server run the real one. */
  bytes: Buffer;
}

export function createStub(): Stub {
  if (process.platform !== "linux") throw new ProctorError("a rebuild task needs Linux");
  if (!existsSync(ISOLATE)) throw new ProctorError(`the clean room was not built: ${HOW_TO_BUILD}`);
  const address = STUB_PREFIX + randomBytes(ADDRESS_BYTES).toString("hex");
  const bytes = readFileSync(ISOLATE);
  bytes.write(address, bytes.indexOf(BLANK_ADDRESS));
  return { address, bytes };
}
