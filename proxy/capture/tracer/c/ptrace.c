// Traps calls by ptrace, with a seccomp filter to choose them where that can work.
#include "backend.h"
#include "filter.h"
#include "gate.h"
#include "restart.h"
#include <elf.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#define OPTIONS                                                                                              \
  (PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |                    \
   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP)
#define SYSCALL_STOP (SIGTRAP | 0x80)

// From Linux 5.3, which C libraries declare under different names or not at all.
#define GET_SYSCALL_INFO 0x420e
enum { INFO_ENTRY = 1, INFO_SECCOMP = 3 };
struct syscall_info {
  uint8_t kind, padding[3];
  uint32_t architecture;
  uint64_t instruction, stack, number, args[6], data;
};

/**
 * Set if an outer seccomp listener exists. It would take our filter's calls, so ptrace must stop at every
 * call.
 */
static bool stops_at_every_call;

static void resume(pid_t tid, int signal) {
  trace(stops_at_every_call ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0, signal);
}

static bool read_call(pid_t tid, struct call *call) {
  struct syscall_info info = {0};
  if (trace(GET_SYSCALL_INFO, tid, sizeof info, (uintptr_t)&info) < 0) return false;
  *call = (struct call){0, tid, info.architecture, info.number, {0}};
  memcpy(call->args, info.args, sizeof call->args);
  return info.kind == (stops_at_every_call ? INFO_ENTRY : INFO_SECCOMP);
}

static void cancel_call(pid_t tid, long result) {
  struct user_regs_struct registers;
#ifdef __x86_64__
  trace(PTRACE_GETREGS, tid, 0, (uintptr_t)&registers);
  registers.orig_rax = -1;
  registers.rax = result;
  trace(PTRACE_SETREGS, tid, 0, (uintptr_t)&registers);
#else
  struct iovec place = {&registers, sizeof registers};
  trace(PTRACE_GETREGSET, tid, NT_PRSTATUS, (uintptr_t)&place);
  registers.regs[0] = result;
  trace(PTRACE_SETREGSET, tid, NT_PRSTATUS, (uintptr_t)&place);
  int none = -1;
  trace(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, (uintptr_t)&(struct iovec){&none, sizeof none});
#endif
}

static void answer(const struct call *call, verdict result) {
  if (result != ALLOW) cancel_call(call->tid, result == PRETEND_SUCCESS ? 0 : -result);
  resume(call->tid, 0);
}

static bool is_waiting(const struct call *call) {
  struct call current;
  return read_call(call->tid, &current) && current.number == call->number;
}

static bool on_stop(pid_t tid, int status) {
  int signal = WSTOPSIG(status), event = status >> 16;
  struct call call;
  unsigned long child;
  if (event == PTRACE_EVENT_SECCOMP || signal == SYSCALL_STOP) {
    if (read_call(tid, &call) && is_trapped(&call)) admit(&call);
    else resume(tid, 0);
    return false;
  }
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    trace(PTRACE_LISTEN, tid, 0, 0); // Leaves it stopped until SIGCONT.
    return true;
  }
  bool forked = event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK;
  if (forked && trace(PTRACE_GETEVENTMSG, tid, 0, (uintptr_t)&child) == 0) meet_process(child);
  struct task *task = event ? NULL : known_task(tid);
  if (task) restart_if_interrupted(task);
  resume(tid, event ? 0 : signal);
  return false;
}

static pid_t fork_traced(void) {
  stops_at_every_call = prctl(PR_GET_SECCOMP) > 0 && has_outer_listener();
  int attached[2];
  if (pipe2(attached, O_CLOEXEC)) return -1;
  pid_t child = fork();
  if (child < 0) return -1;
  if (child == 0) {
    char byte;
    close(attached[1]);
    if (read(attached[0], &byte, 1) != 1) _exit(125);
    if (!stops_at_every_call && install_filter(SECCOMP_RET_TRACE, 0)) die("install a seccomp filter");
    return 0;
  }
  // The first stop is the chance to choose how the child is resumed.
  bool seized = trace(PTRACE_SEIZE, child, 0, OPTIONS) == 0 && trace(PTRACE_INTERRUPT, child, 0, 0) == 0 &&
                waitpid(child, NULL, __WALL) == child && write(attached[1], "", 1) == 1;
  int cause = errno;
  close(attached[0]);
  close(attached[1]);
  if (seized) resume(child, 0);
  errno = cause;
  return seized ? child : -1;
}

static const char *probe(void) {
  pid_t child = fork_traced();
  if (child == 0) _exit(0);
  if (child < 0) return "ptrace is not permitted, or this process is traced already";
  struct call call;
  int status;
  bool works = false;
  while (!works && waitpid(child, &status, __WALL) == child && WIFSTOPPED(status)) {
    works = read_call(child, &call) && syscall(NR_PIDFD_OPEN, child, 0) >= 0;
    resume(child, 0);
  }
  return works ? NULL : "it needs seccomp filters and Linux 5.3 or later";
}

const struct backend ptrace_backend = {probe, fork_traced, on_stop, is_waiting, answer};
