const NEWLINE = 0x0a;

/** Bytes of a stream: a line with its newline, or (`whole: false`) a piece of one that is over the limit. */
export interface Piece {
  bytes: Buffer;
  whole: boolean;
}

/** Cuts a stream into lines without changing a byte, and never holds much more than `limit` bytes. */
export function createLineCutter(limit: number) {
  let held: Buffer[] = [];
  let size = 0;
  let overlong = false;

  function take(): Piece {
    const bytes = held.length === 1 && held[0] ? held[0] : Buffer.concat(held);
    held = [];
    size = 0;
    return { bytes, whole: !overlong };
  }

  return {
    push(chunk: Buffer): Piece[] {
      const pieces: Piece[] = [];
      for (let start = 0; start < chunk.length; ) {
        const newline = chunk.indexOf(NEWLINE, start);
        const end = newline < 0 ? chunk.length : newline + 1;
        held.push(chunk.subarray(start, end));
        size += end - start;
        overlong ||= size > limit;
        if (newline >= 0 || overlong) pieces.push(take());
        if (newline >= 0) overlong = false;
        start = end;
      }
      return pieces;
    },
    /** A last line that had no newline. */
    end: (): Piece[] => (size > 0 ? [take()] : []),
  };
}
