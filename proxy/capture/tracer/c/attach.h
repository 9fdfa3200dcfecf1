// Attaches by ptrace to processes whose signal handlers could make a trapped call fail, so that restart.c
// sees their signals first. Only the notify back end needs this. No system call stops by way of ptrace.
#pragma once
#include "call.h"

/** Whether the thread's call has to wait, because only the main thread can attach to it. */
bool waits_to_be_attached(struct task *task);
/**
 * Handles a waitpid(2) status that is a stop, not an exit. Returns whether job control stopped the process.
 */
bool on_attached_stop(pid_t tid, int status);
/** Retries the calls that were waiting for the main thread, or for a thread to be detached. */
void readmit_after_attaching(void);
/** Whether this process may attach to its child. */
bool can_attach(pid_t child);
