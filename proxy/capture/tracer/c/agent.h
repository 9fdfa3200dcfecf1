// The command that the tracer runs.
#pragma once
#include "base.h"

/** Starts it with the signal mask that the tracer was itself given. */
void start_agent(const sigset_t *mask);
void signal_agent(int signal);
void continue_agent(void);
/** Kills every process, now and as more turn up. */
void kill_tree(void);
bool is_killing_tree(void);
/** Handles children that ended or stopped. Returns whether any remain. */
bool reap_children(void);
