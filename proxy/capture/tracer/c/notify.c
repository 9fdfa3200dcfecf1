// Traps calls by seccomp user notification.
#include "attach.h"
#include "backend.h"
#include "filter.h"
#include "gate.h"
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>

// From Linux 5.19 and 6.6. Older kernels refuse them, and work without.
#define WAIT_KILLABLE_RECV (1 << 5)
#define SET_FLAGS _IOW('!', 4, uint64_t)
#define SYNC_WAKE_UP 1

static int listener;

static int install_listener(void) {
  int fd = install_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER | WAIT_KILLABLE_RECV);
  if (fd < 0 && errno == EINVAL)
    fd = install_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER);
  return fd < 0 ? -errno : fd;
}

/**
 * Forks a child that shares our descriptors until its exec. It could not send us the listener, since its own
 * filter would trap the send.
 */
static pid_t fork_with_listener(void) {
  int channel[2];
  if (pipe2(channel, O_CLOEXEC)) return -1;
  pid_t child = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
  if (child < 0) return -1;
  if (child == 0) {
    listener = install_listener();
    if (write(channel[1], &listener, sizeof listener) < 0 || listener < 0) _exit(125);
    return 0;
  }
  if (read(channel[0], &listener, sizeof listener) < 0) return -1;
  close(channel[0]);
  close(channel[1]);
  if (listener >= 0) return child;
  waitpid(child, NULL, 0);
  errno = -listener;
  return -1;
}

static bool receive(struct call *call) {
  struct seccomp_notif notice = {0};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice)) return false;
  *call = (struct call){notice.id, notice.pid, notice.data.arch, notice.data.nr, {0}};
  memcpy(call->args, notice.data.args, sizeof call->args);
  return true;
}

static bool send_answer(const struct call *call, verdict result) {
  struct seccomp_notif_resp response = {.id = call->id};
  if (result == ALLOW) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  else if (result != PRETEND_SUCCESS) response.error = -result;
  return ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response) == 0;
}

/**
 * SYNC_WAKE_UP moves the caller to this thread's core. That is fastest for a thread that makes call after call,
 * but would crowd a parallel build onto one core, so threads that take turns are woken in the usual way.
 */
static void answer(const struct call *call, verdict result) {
  static pid_t last_caller;
  bool takes_turns = call->tid != last_caller;
  last_caller = call->tid;
  if (takes_turns) ioctl(listener, SET_FLAGS, 0);
  send_answer(call, result);
  if (takes_turns) ioctl(listener, SET_FLAGS, SYNC_WAKE_UP);
}

static bool is_waiting(const struct call *call) {
  return ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

static bool everyone_has_gone(void) {
  struct pollfd state = {listener, POLLIN, 0};
  return poll(&state, 1, 0) == 1 && (state.revents & POLLHUP);
}

/** Blocks in the receiving ioctl on a thread of its own, which lets the kernel switch straight to it. */
static void *serve(void *unused) {
  for (struct call call;;) {
    if (receive(&call)) {
      lock();
      admit(&call);
      unlock();
    } else if (errno != ENOENT && errno != EINTR) {
      die("receive a system call");
    } else if (everyone_has_gone()) {
      return unused;
    }
  }
}

static pid_t fork_traced(void) {
  pid_t child = fork_with_listener();
  if (child <= 0) return child;
  ioctl(listener, SET_FLAGS, SYNC_WAKE_UP);
  pthread_t thread;
  if ((errno = pthread_create(&thread, NULL, serve, NULL))) die("start a thread");
  return child;
}

static const char *probe(void) {
  pid_t child = fork_with_listener();
  if (child == 0) _exit(0);
  if (child < 0 && errno == EBUSY) return "another seccomp listener is installed above this process";
  if (child < 0) return "seccomp user notification is not available";

  struct call call;
  char byte = 0;
  struct iovec place = {&byte, 1};
  const char *problem = NULL;
  if (!receive(&call)) problem = "seccomp notifications cannot be received";
  else if (process_vm_readv(child, &place, 1, &place, 1, 0) != 1)
    problem = "a child's memory may not be read";
  else if (!can_attach(child)) problem = "ptrace is not permitted, or this process is traced already";
  else if (syscall(NR_PIDFD_OPEN, child, 0) < 0 || !send_answer(&call, ALLOW))
    problem = "it needs Linux 5.5 or later";
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  return problem;
}

bool has_outer_listener(void) {
  pid_t child = fork_with_listener();
  if (child == 0) _exit(0);
  if (child < 0) return errno == EBUSY;
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  close(listener);
  return false;
}

const struct backend notify_backend = {probe, fork_traced, on_attached_stop, is_waiting, answer};
