#include "agent.h"
#include "backend.h"
#include "family.h"
#include "holds.h"
#include "report.h"
#include "settings.h"
#include <sys/wait.h>

/**
 * The most children to reap in one go, so that a busy tree cannot keep the tracer from the recorder's orders.
 */
#define REAPS_AT_ONCE 64

static bool agent_has_ended, is_killing;

static _Noreturn void become_agent(const sigset_t *mask) {
  if (settings.terminal) {
    setpgid(0, 0);
    tcsetpgrp(STDIN_FILENO, getpgrp());
  }
  sigprocmask(SIG_SETMASK, mask, NULL);
  const char *program = settings.command[0];
  execvp(program, settings.command);
  bool missing = errno == ENOENT;
  dprintf(STDERR_FILENO, "proctor: cannot run %s: %s\n", program,
          missing ? "command not found" : strerror(errno));
  _exit(missing ? 127 : 126);
}

void start_agent(const sigset_t *mask) {
  pid_t child = backend->fork_traced();
  if (child < 0) die("trace the command");
  if (child == 0) become_agent(mask);
  settings.agent = child;
  task_of(child);
}

void signal_agent(int signal) {
  if (!agent_has_ended) kill(settings.agent, signal);
}

void continue_agent(void) {
  if (!agent_has_ended) kill(-settings.agent, SIGCONT);
}

void kill_tree(void) {
  is_killing = true;
  kill_descendants();
}

bool is_killing_tree(void) { return is_killing; }

static void on_end(pid_t pid, int status) {
  struct process *process = known_process(pid);
  if (process) report_end(process, status);
  else forget_task(pid);
  if (pid != settings.agent || agent_has_ended) return;
  agent_has_ended = true;
  collect_ended_processes();
  hold_if_command_ended();
  report(&(struct record){.type = RECORD_AGENT_EXITED, .pid = pid, .number = status});
  report_flush();
}

bool reap_children(void) {
  for (int reaped = 0, status; reaped < REAPS_AT_ONCE; reaped++) {
    pid_t pid = waitpid(-1, &status, __WALL | WNOHANG | WUNTRACED);
    if (pid == 0 && is_killing) kill_descendants();
    if (pid <= 0) return pid == 0;
    if (!WIFSTOPPED(status)) {
      on_end(pid, status);
    } else if (backend->on_stop(pid, status) && pid == settings.agent && settings.terminal && !is_killing) {
      report(&(struct record){.type = RECORD_AGENT_STOPPED, .pid = pid});
    }
  }
  kill(getpid(), SIGCHLD); // Come back for the rest.
  return true;
}
