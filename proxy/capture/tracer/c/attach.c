#include "attach.h"
#include "backend.h"
#include "family.h"
#include "gate.h"
#include "memory.h"
#include "restart.h"
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

// Follow children and threads, which inherit signal handlers, and execs, which reset them.
#define OPTIONS (PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)

static bool has_waiting_calls;

static bool is_needed(void) { return CAN_RESTART && backend == &notify_backend; }

bool can_attach(pid_t child) { return !CAN_RESTART || trace(PTRACE_SEIZE, child, 0, 0) == 0; }

/**
 * Whether to defer this call to the main thread, which is then woken. Only the thread that attached may make
 * ptrace requests, and the main thread is the one that sees the stops.
 */
static bool waits_for_main_thread(void) {
  if (syscall(SYS_gettid) == getpid()) return false;
  has_waiting_calls = true;
  kill(getpid(), SIGCHLD);
  return true;
}

void readmit_after_attaching(void) {
  if (!has_waiting_calls) return;
  has_waiting_calls = false;
  readmit();
}

static bool is_debugged(const struct task *task) {
  const struct process *debugger = known_process(task->debugger);
  return debugger && poll(&(struct pollfd){debugger->pidfd, POLLIN, 0}, 1, 0) == 0; // It has not ended.
}

static void attach_thread(pid_t tid) {
  struct task *task = known_task(tid);
  if (task && (task->is_attached || is_debugged(task))) return;
  // This fails only if the thread has gone, or has a tracer already.
  trace(PTRACE_SEIZE, tid, 0, OPTIONS);
  if (task) task->is_attached = true;
}

bool waits_to_be_attached(struct task *task) {
  if (!task->process->has_interrupting_handler || task->is_attached || is_debugged(task)) return false;
  if (waits_for_main_thread()) return true;
  attach_thread(task->tid);
  each_thread(task->process->pid, attach_thread);
  return false;
}

/**
 * Signals raised by the thread's own instructions. They never interrupt a call, and many runtimes handle
 * them.
 */
static bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGTRAP;
}

verdict on_signal_action(struct task *task, int signal, uint64_t address) {
  struct {
    void (*handler)(int);
    uint64_t flags;
  } action;
  if (!is_needed() || task->process->has_interrupting_handler || is_fault(signal)) return ALLOW;
  if (!read_memory(task, address, &action, sizeof action)) return ALLOW;
  if (action.handler == SIG_DFL || action.handler == SIG_IGN || (action.flags & SA_RESTART)) return ALLOW;
  task->process->has_interrupting_handler = true;
  return waits_to_be_attached(task) ? DEFER : ALLOW;
}

/**
 * Detaches from a thread that the agent's debugger wants to trace, since a thread can have only one tracer.
 */
static verdict make_way(struct task *caller, struct task *target, pid_t debugger) {
  if (!target) return ALLOW;
  target->debugger = debugger;
  if (waits_for_main_thread()) return DEFER;
  if (trace(PTRACE_INTERRUPT, target->tid, 0, 0)) return ALLOW;
  if (target == caller) return RESTART; // It cannot stop while it waits for an answer.
  has_waiting_calls = true;
  return DEFER;
}

verdict on_trace_me(struct task *task) {
  const struct process *process = task->process;
  if (!is_needed()) return ALLOW;
  return make_way(task, task, known_process(process->parent) ? process->parent : process->pid);
}

verdict on_attach(struct task *task, pid_t id) {
  verdict result = on_reach_into(task, id, "trace");
  if (result != ALLOW || !is_needed()) return result;
  return make_way(task, task_known_as(id, task->process), task->process->pid);
}

bool on_attached_stop(pid_t tid, int status) {
  int signal = WSTOPSIG(status), event = status >> 16, delivered = event ? 0 : signal;
  unsigned long message;
  if (trace(PTRACE_GETEVENTMSG, tid, 0, (uintptr_t)&message)) return true; // A child that is not attached.

  // Before reporting a new process, report any death by signal that may have led to it.
  if (!known_task(tid)) collect_ended_processes();
  struct task *task = task_of(tid);
  if (task && delivered) restart_if_interrupted(task);
  bool stays = task && event != PTRACE_EVENT_EXEC && !is_debugged(task);
  bool is_job_stop = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  if (task) {
    task->is_attached = stays;
    task->process->has_interrupting_handler = event != PTRACE_EVENT_EXEC;
  }
  // PTRACE_LISTEN leaves it stopped until SIGCONT.
  trace(!stays ? PTRACE_DETACH : is_job_stop ? PTRACE_LISTEN : PTRACE_CONT, tid, 0, delivered);
  return is_job_stop;
}
