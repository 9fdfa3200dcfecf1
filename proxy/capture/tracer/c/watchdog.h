// The watchdog is the process that the recorder launches, which stays behind as the tracer's parent. It leads
// the terminal's session, inherits the tree and ends it if the tracer dies, and exits when the run does, although the tracer
// may stay.
#pragma once

/** Returns only in the tracer. */
void fork_from_watchdog(void);
void dismiss_watchdog(void);
