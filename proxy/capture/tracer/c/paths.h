// Finding the file that a traced thread means by a name.
#pragma once
#include "process.h"

#define PATH_SIZE (PATH_MAX + 64)

struct target {
  /** Absolute and resolved, as the world outside any sandbox names it. */
  char path[PATH_SIZE];
  /** The name by which the tracer reaches it. */
  char reach[PATH_SIZE];
  /** Why it is not there, or 0 if `stat` describes it. */
  int error;
  struct stat stat;
  /** Reached only through a descriptor: a pipe, a memfd or a deleted file. */
  bool nameless;
  /** Named by way of an open descriptor, as /dev/stdout is. */
  bool reopened;
};

enum {
  /** Follow a symbolic link at the end of the name. */
  LOOKUP_FOLLOW = 1,
  /** An empty name means the descriptor itself. */
  LOOKUP_EMPTY = 2,
  /** The descriptor is the root, as with openat2's RESOLVE_IN_ROOT. */
  LOOKUP_IN_ROOT = 4,
  /** Give up early on a file that the process has read already. */
  LOOKUP_UNREAD = 8,
};

/** False if there is nothing to report: the call is malformed, or a gap has been reported instead. */
bool resolve(struct task *task, int folder, const char *name, int flags, struct target *target);
/** The same for a name in the thread's memory. */
bool resolve_argument(struct task *task, int folder, uint64_t name, int flags, struct target *target);
bool resolve_descriptor(struct task *task, int fd, struct target *target);

/** The slow way, one component at a time. `start` is a link in /proc, or null for an absolute name. */
bool walk(struct task *task, const char *start, const char *name, int flags, struct target *target);

/**
 * Whether this is a terminal, /dev/null, a pipe or the agent's redirected output, none of which is reported.
 */
bool is_stream(const struct target *target);

static inline bool is_directory(const struct target *target) {
  return !target->error && S_ISDIR(target->stat.st_mode);
}

static inline bool is_regular(const struct target *target) {
  return !target->error && S_ISREG(target->stat.st_mode);
}
