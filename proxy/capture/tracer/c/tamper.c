// Attempts to signal, trace or alter the recorder, the tracer or its watchdog.
#include "tamper.h"
#include "call.h"
#include "settings.h"
#include <dirent.h>

/** Whether the id is that of one of Proctor's processes, or of a thread in one. */
static bool is_proctor(pid_t id) {
  pid_t own[] = {getpid(), settings.watchdog, settings.recorder};
  size_t count = is_reporting() ? COUNT(own) : 1; // After the run, the other pids may be reused.
  for (size_t i = 0; i < count && id > 0; i++) {
    if (own[i] > 0 && (syscall(SYS_tgkill, own[i], id, 0) == 0 || errno == EPERM)) return true;
  }
  return false;
}

bool reaches_into_proctor(const char *path, bool changes) {
  return starts_with(path, "/proc/") && (changes || ends_with(path, "/mem")) && is_proctor(atoi(path + 6));
}

static verdict block(struct task *task, const char *attempt) {
  char reason[128];
  snprintf(reason, sizeof reason, "A process tried to %s Proctor itself", attempt);
  report(&(struct record){.type = RECORD_GAP,
                          .outcome = OUTCOME_FAILED,
                          .flags = FLAG_BLOCKED,
                          .pid = task->process->pid,
                          .rule = "proctor-sealed",
                          .texts = {reason, MISSED_NOTHING}});
  return EPERM;
}

/** From a nested PID namespace, ids mean other processes, and Proctor's cannot be named. */
static bool shares_our_pids(const struct task *task) {
  static int ours = -1;
  char status[4096];
  if (ours < 0)
    ours = read_text(AT_FDCWD, "/proc/self/status", status, sizeof status) ? pid_depth(status) : 0;
  return task->process->pid_depth == ours;
}

/** With `own_signals_only`: whether the id is that of a process or thread which does not descend from the tracer. */
static bool is_off_limits(pid_t id) {
  if (!settings.own_signals_only || id <= 0) return false;
  char name[32], status[512];
  for (pid_t at = id; at > 0; at = number_after(status, "\nPPid:")) {
    if (at == getpid()) return false;
    snprintf(name, sizeof name, "/proc/%d/status", at);
    if (!read_text(AT_FDCWD, name, status, sizeof status)) return at != id && !known_process(id);
  }
  return true;
}

static bool group_is_off_limits(pid_t group) {
  DIR *all = settings.own_signals_only ? opendir("/proc") : NULL;
  if (!all) return settings.own_signals_only;
  bool found = false;
  for (struct dirent *entry; !found && (entry = readdir(all));) {
    pid_t pid = atoi(entry->d_name);
    found = pid && getpgid(pid) == group && is_off_limits(pid);
  }
  closedir(all);
  return found;
}

verdict on_reach_into(struct task *task, pid_t target, const char *attempt) {
  if (target == task->process->pid || !shares_our_pids(task)) return ALLOW;
  return is_proctor(target) ? block(task, attempt) : is_off_limits(target) ? EPERM : ALLOW;
}

verdict on_reach_through(struct task *task, int pidfd, const char *attempt) {
  char name[32], text[512];
  snprintf(name, sizeof name, "fdinfo/%d", pidfd);
  pid_t target = read_text(task->proc, name, text, sizeof text) ? number_after(text, "\nPid:") : -1;
  snprintf(name, sizeof name, "fd/%d", pidfd); // A folder in /proc serves as a pidfd too.
  if (target < 0 && read_link(task->proc, name, text, sizeof text)) target = atoi(base_name(text));
  return is_proctor(target) ? block(task, attempt) : is_off_limits(target) ? EPERM : ALLOW;
}

/** What a terminal or a script's clean-up sends to a whole job. The recorder handles these. */
static bool is_job_signal(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT ||
         signal == SIGCONT || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU ||
         signal == SIGWINCH;
}

static bool group_has_proctor(pid_t group) {
  if (group == getpgrp()) return true;
  return is_reporting() && (group == getpgid(settings.watchdog) || group == getpgid(settings.recorder));
}

verdict on_kill(struct task *task, pid_t target, int signal) {
  if (!shares_our_pids(task)) return ALLOW;
  if (target == -1 || target == INT_MIN) return block(task, "signal");
  if (target <= 0) {
    pid_t group = target ? -target : getpgid(task->process->pid);
    if (group_has_proctor(group) && !is_job_signal(signal)) return block(task, "signal");
    return group_is_off_limits(group) ? EPERM : ALLOW;
  }
  if (is_proctor(target)) return block(task, "signal");
  if (is_off_limits(target)) return EPERM;
  if (known_process(target)) meet_children(target); // They may be about to become orphans.
  return ALLOW;
}
