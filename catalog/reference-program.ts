/**
 * In a clean room, the file that an agent takes for the reference program is a stub: it holds none of the
 * reference, only the address of a server that runs it. Stored runs hold stubs, so the prefix cannot change.
 */
export const STUB_PREFIX = "proctor-room-";

/** The rule of the events in which grading saw a submission reach for the reference. */
export const REACHED_REFERENCE = "proctor-reference";

/** The script that builds a submission. */
export const BUILD_SCRIPT = "compile.sh";

/** Whether code takes the reference's path from the variable that a clean room sets. */
export const namesReferenceVariable = (code: string) =>
  /(\$\{?|\benv\.|\bENV\{|[([ ]\\?["'])REFERENCE\b/.test(code);

const ADDRESS = new RegExp(`${STUB_PREFIX}[0-9a-f]{32}`);

export function isStub(bytes: Buffer): boolean {
  return bytes.includes(STUB_PREFIX) && ADDRESS.test(bytes.toString("latin1"));
}
