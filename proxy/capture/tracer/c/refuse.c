#include "guards.h"
#include <poll.h>

static int open_stderr(const struct task *task) {
  int fd = borrow_descriptor(task->process, STDERR_FILENO);
  return fd >= 0 ? fd : openat(task->proc, "fd/2", O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/**
 * Writes the reason for a refusal to the process's stderr, unless that is full: the tracer must never block.
 */
static void explain(const struct task *task, const struct guard *guard) {
  struct pollfd stream = {open_stderr(task), POLLOUT, 0};
  if (stream.fd < 0) return;
  if (poll(&stream, 1, 0) == 1 && stream.revents == POLLOUT) {
    dprintf(stream.fd, "proctor: blocked by rule %.100s%s%.400s\n", guard->id, guard->text[0] ? ": " : "",
            guard->text);
  }
  close(stream.fd);
}

verdict refuse(struct task *task, struct record *record, const struct guard *guard) {
  record->pid = task->process->pid;
  record->outcome = OUTCOME_FAILED;
  record->flags = (record->flags & ~FLAG_CREATED) | FLAG_BLOCKED;
  record->rule = guard->id;
  report(record);
  explain(task, guard);
  return EACCES;
}
