// The process tree as the kernel has it.
#pragma once
#include "base.h"

void each_thread(pid_t pid, void (*visit)(pid_t tid));
void each_child(pid_t parent, void (*visit)(pid_t child));
/** Whether a process or thread is below this process in the tree. */
bool is_descendant(pid_t id);
/** Sends SIGKILL to every descendant of this process. One that is being forked can be missed. */
void kill_descendants(void);
/** Kills and reaps until nothing is left. The caller must be a subreaper. */
void end_descendants(void);
