// Every trapped call passes here, and waits while the recorder holds changes or pauses the tree.
#pragma once
#include "call.h"

/** One thread at a time uses the tracer's state. */
void lock(void);
void unlock(void);

void admit(const struct call *call);
/** Retries each deferred call. */
void readmit(void);
void set_paused(bool paused);
