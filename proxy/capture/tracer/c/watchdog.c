#include "watchdog.h"
#include "family.h"
#include "settings.h"
#include <sys/prctl.h>

static int lifeline;

static _Noreturn void watch_tracer(int tracer) {
  char word;
  syscall(NR_CLOSE_RANGE, STDERR_FILENO + 1, tracer - 1, 0);
  syscall(NR_CLOSE_RANGE, tracer + 1, ~0U, 0);
  if (read(tracer, &word, 1) != 1) {
    end_descendants();
    _exit(125);
  }
  // Take the foreground before exiting, or the kernel would send SIGHUP to leftover processes in it.
  if (getsid(0) == getpid()) tcsetpgrp(STDIN_FILENO, getpgrp());
  _exit(0);
}

void fork_from_watchdog(void) {
  int ends[2];
  settings.watchdog = getpid();
  if (pipe2(ends, O_CLOEXEC) || prctl(PR_SET_CHILD_SUBREAPER, 1)) die("start");
  pid_t tracer = fork();
  if (tracer < 0) die("fork");
  close(ends[tracer ? 1 : 0]);
  if (tracer) watch_tracer(ends[0]);
  lifeline = ends[1];
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void dismiss_watchdog(void) {
  if (write(lifeline, "", 1) == 1) close(lifeline);
}
