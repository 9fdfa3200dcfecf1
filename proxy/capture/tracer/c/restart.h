// Restarts trapped calls that a signal interrupted. A signal that arrives before the tracer has received a
// call aborts that call. Without SA_RESTART the program then sees EINTR, and bash and Perl silently return
// short listings. Changing the result before the handler runs makes the kernel run the call again.
#pragma once
#include "process.h"

// Not on arm64, where the kernel prepares a restart before the tracer sees the signal and undoes it
// afterwards.
#ifdef __x86_64__
#define CAN_RESTART true
#else
#define CAN_RESTART false
#endif

/** Call when the thread has stopped to take a signal. */
void restart_if_interrupted(struct task *task);
/** The socket's inode, which tells it from an earlier socket with the same descriptor. */
ino_t socket_number(const struct task *task, int fd);
