// A way to stop a thread at a system call and to let it go again.
#pragma once
#include "call.h"

struct backend {
  /** Why it cannot work here, or null. */
  const char *(*probe)(void);
  /** Like fork(2), with the child's calls trapped from then on. */
  pid_t (*fork_traced)(void);
  /**
   * Handles a waitpid(2) status that is a stop, not an exit. Returns whether job control stopped the process.
   */
  bool (*on_stop)(pid_t pid, int status);
  bool (*is_waiting)(const struct call *call);
  void (*answer)(const struct call *call, verdict result);
};

extern const struct backend notify_backend, ptrace_backend, *backend;

static inline long trace(int request, pid_t tid, uintptr_t address, uintptr_t data) {
  return syscall(SYS_ptrace, request, tid, address, data);
}

/** Whether an inherited seccomp filter already has a notification listener. The kernel allows only one. */
bool has_outer_listener(void);
