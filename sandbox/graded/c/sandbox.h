#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../proxy/network/c/network.h"
#include "../../c/mounts.h"

enum { SAMPLE_MS = 10 };

/* Resource usage, or limits on it. A limit of 0 means no limit. */
struct amounts {
  long long cpu_us, wall_us, memory_bytes, output_bytes, tasks;
};

struct plan {
  bool sealed;
  struct amounts limits;
  long long file_bytes;
  const char *folder;
  struct view view;
  char **command;
};

/* What init tells the supervisor, in memory that they share and the program does not. */
struct outcome {
  volatile bool started, ended;
  volatile pid_t program;
  int status;
  struct rusage usage;
};

/* view.c: the file system as the program sees it. */
void build_view(const struct plan *plan);
long long scratch_bytes(const struct plan *plan);

/* hide.c: the mounts alone, with no supervisor. */
_Noreturn void exec_hiding(const struct plan *plan);

/* init.c: the program's parent, and process 1 of its namespace. */
_Noreturn void run_init(const struct plan *plan, const int streams[3], struct outcome *outcome);

/* streams.c: pipes between the program and the files stdin, stdout and stderr of the current folder. */
void open_streams(int program_ends[3], struct pollfd our_ends[3]);
bool move_streams(struct pollfd our_ends[3], struct amounts *used, long long output_limit);

/* sampler.c: a thread that measures the program once it has started. */
void start_sampling(const struct plan *plan, const struct outcome *outcome);
void add_samples(struct amounts *used);

/* usage.c: the program's processes, read from /proc. */
void measure(const struct plan *plan, struct amounts *used, void publish(const struct amounts *));
void end_descendants(void);

static inline void raise_to(long long *value, long long other) {
  if (other > *value) *value = other;
}
