// tracer BACKEND                       prints why the back end cannot work here, if it cannot
// tracer BACKEND FOLDER COMMAND...     runs the command, and reports to the socket in the folder
#include "agent.h"
#include "attach.h"
#include "backend.h"
#include "descriptors.h"
#include "family.h"
#include "folders.h"
#include "gate.h"
#include "holds.h"
#include "watchdog.h"
#include "orders.h"
#include "relays.h"
#include "report.h"
#include "settings.h"
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

struct settings settings;
const struct backend *backend;

static int probe(void) {
  const char *problem = access("/proc/self/status", R_OK) ? "/proc is not mounted" : backend->probe();
  if (problem) dprintf(STDOUT_FILENO, "%s\n", problem);
  return problem != NULL;
}

static int watch_children(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  int fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (fd < 0) die("watch its children");
  return fd;
}

/** Changes the tracer's own limits, group, umask and folder. The agent must not inherit these. */
static void stand_apart(void) {
  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max; // Two descriptors for each traced process.
    setrlimit(RLIMIT_NOFILE, &files);
  }
  setpgid(0, 0); // If the recorder's whole group is killed, the tracer is left to end the tree.
  umask(077);
  if (chdir("/")) die("leave the workspace");
}

static void drain(int fd) {
  struct signalfd_siginfo ignored;
  if (read(fd, &ignored, sizeof ignored) < 0 && errno != EAGAIN) die("read a notice");
}

enum { CHILDREN, ENDINGS, BATCH, FOLDERS, RECORDER, SOURCES };

/** Runs with the lock held, except while it waits. */
static void serve(struct pollfd *sources) {
  for (bool has_children = true; has_children || is_reporting();) {
    readmit_after_relays();
    readmit_after_attaching();
    unlock();
    int ready = poll(sources, SOURCES, -1);
    lock();
    if (ready < 0) continue;

    if (sources[CHILDREN].revents) {
      drain(sources[CHILDREN].fd);
      has_children = reap_children();
    }
    if (sources[ENDINGS].revents) collect_ended_processes();
    hold_if_command_ended();
    if (sources[BATCH].revents) {
      drain(sources[BATCH].fd);
      report_flush();
    }
    if (sources[FOLDERS].revents) {
      drain(sources[FOLDERS].fd);
      forget_folders();
    }
    if (!sources[RECORDER].revents) continue;
    if (!take_order(sources[RECORDER].fd)) {
      end_descendants(); // Nothing may run unrecorded.
      return;
    }
    if (!is_reporting()) {
      close(sources[RECORDER].fd);
      sources[RECORDER].fd = -1;
      has_children = reap_children();
    }
  }
}

int main(int count, char **args) {
  if (count < 2 || count == 3) {
    fputs("This program is part of Proctor, which starts it. Try `proctor run`.\n", stderr);
    return 2;
  }
  backend = strcmp(args[1], "ptrace") ? &notify_backend : &ptrace_backend;
  if (count == 2) _exit(probe());
  settings.folder = args[2];
  settings.command = args + 3;

  // Blocking, unlike ignoring, leaves each signal's disposition for the agent to inherit.
  sigset_t all, original;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &original);
  fork_from_watchdog();

  int recorder = connect_to_recorder();
  close_stray_descriptors();
  struct pollfd sources[SOURCES] = {
      [CHILDREN] = {watch_children(), POLLIN, 0},
      [ENDINGS] = {processes_start(), POLLIN, 0},
      [BATCH] = {report_start(recorder), POLLIN, 0},
      [FOLDERS] = {folders_start(), POLLIN, 0},
      [RECORDER] = {recorder, POLLIN, 0},
  };
  lock();
  start_agent(&original);
  stand_apart();
  serve(sources);
  _exit(0);
}
