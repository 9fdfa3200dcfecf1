#include "restart.h"
#include "backend.h"
#include "filter.h"
#include "memory.h"
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/user.h>

ino_t socket_number(const struct task *task, int fd) {
  struct stat socket;
  return stat_descriptor(task, fd, &socket) ? socket.st_ino : 0;
}

#if CAN_RESTART
// Results that stay inside the kernel: run the call again if the handler has SA_RESTART, or if none runs.
enum { RESTART_IF_ASKED = 512, RESTART_IF_UNHANDLED = 514 };

/** Opening a named pipe waits for its other end. */
static bool open_waits(struct task *task, int folder, uint64_t name, int flags) {
  struct target target;
  if ((flags & O_NONBLOCK) || (flags & O_ACCMODE) == O_RDWR) return false;
  if (!resolve_argument(task, folder, name, LOOKUP_FOLLOW, &target)) return false;
  return !target.error && !target.nameless && S_ISFIFO(target.stat.st_mode);
}

static bool is_blocking(const struct task *task, int fd) {
  char name[32], facts[256];
  snprintf(name, sizeof name, "fdinfo/%d", fd);
  const char *flags = read_text(task->proc, name, facts, sizeof facts) ? strstr(facts, "flags:") : NULL;
  return flags && !(strtol(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK);
}

static bool socket_waits(const struct task *task, int fd, int flags, short wanted) {
  if ((flags & MSG_DONTWAIT) || !is_blocking(task, fd)) return false;
  struct pollfd socket = {borrow_descriptor(task->process, fd), wanted, 0};
  if (socket.fd < 0) return true; // A program that uses a blocking socket has to expect EINTR.
  bool is_ready = poll(&socket, 1, 0) == 1;
  close(socket.fd);
  return !is_ready;
}

/** Whether the call waits for something other than the tracer. Programs interrupt those on purpose. */
static bool really_waits(struct task *task, const struct call *call) {
  const uint64_t *a = call->args;
  uint64_t flags;
  switch (call->number) {
  case SYS_open: return open_waits(task, AT_FDCWD, a[0], a[1]);
  case SYS_creat: return open_waits(task, AT_FDCWD, a[0], O_WRONLY);
  case SYS_openat: return open_waits(task, a[0], a[1], a[2]);
  case NR_OPENAT2: return read_memory(task, a[2], &flags, sizeof flags) && open_waits(task, a[0], a[1], flags);
  case SYS_connect: return socket_number(task, a[0]) == task->last_connected && is_blocking(task, a[0]);
  case SYS_sendmsg: return socket_waits(task, a[0], a[2], POLLOUT);
  case SYS_sendto:
  case SYS_sendmmsg: return socket_waits(task, a[0], a[3], POLLOUT);
  case SYS_recvfrom: return socket_waits(task, a[0], a[3], POLLIN);
  default: return false;
  }
}

/**
 * Even an ignored signal wakes a thread that is attached, and a few calls then fail with EINTR. Running one
 * again starts its time limit afresh, which would make an event loop's timers late; such loops expect EINTR.
 */
static bool may_run_again(const struct call *call) {
  enum { NR_EPOLL_PWAIT2 = 441 };
  switch (call->number) {
  case SYS_epoll_wait:
  case SYS_epoll_pwait: return (int)call->args[3] < 0;
  case NR_EPOLL_PWAIT2: return !call->args[3];
  case SYS_rt_sigtimedwait: return !call->args[2];
  case SYS_close: return false;
  default: return true;
  }
}

void restart_if_interrupted(struct task *task) {
  enum { SEGMENT_OF_64_BIT_CODE = 0x33 };
  struct user_regs_struct r;
  if (trace(PTRACE_GETREGS, task->tid, 0, (uintptr_t)&r)) return;
  if (r.cs != SEGMENT_OF_64_BIT_CODE || (long)r.orig_rax < 0) return;
  struct call call = {0, task->tid, NATIVE, r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}};
  long error = -r.rax;
  bool may_not_have_run = error == RESTART_IF_ASKED && backend == &notify_backend && is_trapped(&call);
  if (may_not_have_run && !really_waits(task, &call)) r.rax = -RESTART;
  else if (error == EINTR && may_run_again(&call)) r.rax = -RESTART_IF_UNHANDLED;
  else return;
  trace(PTRACE_SETREGS, task->tid, 0, (uintptr_t)&r);
}
#else
void restart_if_interrupted(struct task *task) { (void)task; }
#endif
