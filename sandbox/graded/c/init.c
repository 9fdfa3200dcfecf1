#include "sandbox.h"

#include <sys/mount.h>
#include <sys/utsname.h>

/* The kernel's cap is SPARE_TASKS above the limit, so that the supervisor can see the limit exceeded. */
enum { SPARE_TASKS = 16, RESERVED_PIDS = 300 };

static void write_number(const char *path, long long number) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0) return;
  dprintf(file, "%lld", number);
  close(file);
}

/* Before Linux 6.14, pid_max is the whole machine's. */
static bool has_own_pid_max(void) {
  struct utsname system;
  int major, minor;
  if (uname(&system) || sscanf(system.release, "%d.%d", &major, &minor) != 2) return false;
  return major > 6 || (major == 6 && minor >= 14);
}

static void mount_own_processes(const struct plan *plan) {
  const unsigned long flags = MS_NOSUID | MS_NODEV | MS_NOEXEC;
  if (mount("proc", "/proc", "proc", flags, NULL)) fail("mounting /proc");
  /*
   * RLIMIT_NPROC does not apply to root, so cap the pids instead. Start above the reserved ones, which the
   * kernel never reuses.
   */
  if (plan->limits.tasks && has_own_pid_max()) {
    write_number("/proc/sys/kernel/pid_max", RESERVED_PIDS + plan->limits.tasks + SPARE_TASKS);
    write_number("/proc/sys/kernel/ns_last_pid", RESERVED_PIDS);
  }
  /* Make /proc read-only, since root can write to /proc/sys even without capabilities. */
  if (mount(NULL, "/proc", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | flags, NULL)) fail("protecting /proc");
}

static void lower_limit(int resource, rlim_t value) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) == 0 && limit.rlim_max < value) value = limit.rlim_max;
  if (setrlimit(resource, &(struct rlimit){value, value})) fail("setting a limit");
}

static _Noreturn void become_program(const struct plan *plan, const int streams[3], struct outcome *outcome) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGPIPE, SIG_DFL);
  setsid();
  lower_limit(RLIMIT_CORE, 0);
  if (plan->file_bytes) lower_limit(RLIMIT_FSIZE, plan->file_bytes);
  if (plan->sealed && plan->limits.tasks) lower_limit(RLIMIT_NPROC, plan->limits.tasks + SPARE_TASKS);
  if (plan->sealed) drop_capabilities();
  for (int at = 0; at < 3; at++)
    if (dup2(streams[at], at) < 0) fail("connecting the streams");

  outcome->started = true;
  execvp(plan->command[0], plan->command);
  int missing = errno == ENOENT;
  fprintf(stderr, "%s: %s\n", plan->command[0], strerror(errno));
  _exit(missing ? 127 : 126);
}

void run_init(const struct plan *plan, const int streams[3], struct outcome *outcome) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  /* If the machine runs out of memory between two samples, have the kernel kill these processes first. */
  write_number("/proc/self/oom_score_adj", 1000);
  if (plan->sealed) {
    build_view(plan);
    mount_own_processes(plan);
  }
  if (chdir(plan->folder)) fail(plan->folder);

  pid_t program = fork();
  if (program < 0) fail("fork");
  if (program == 0) become_program(plan, streams, outcome);
  outcome->program = program;
  for (int at = 0; at < 3; at++) close(streams[at]);

  for (pid_t ended = 0; ended != program;)
    if ((ended = wait(&outcome->status)) < 0 && errno != EINTR) _exit(2);
  /*
   * Kill and reap the remaining processes, so that their usage counts. From pid 1, kill(-1) stays in the
   * namespace.
   */
  if (plan->sealed && getpid() == 1)
    while (kill(-1, SIGKILL), wait(NULL) > 0) continue;
  getrusage(RUSAGE_CHILDREN, &outcome->usage);
  outcome->ended = true;
  _exit(0);
}
