// The descriptors that the tracer was started with. Only those that the recorder names reach the agent.
#pragma once
#include "base.h"

void pass_descriptor(const char *number);
/** Closes what the recorder leaked by accident, such as another run's terminal. */
void close_stray_descriptors(void);
/**
 * Releases the standard streams and passed descriptors, so that nobody waits for the tracer to close them.
 */
void let_go_of_descriptors(void);
