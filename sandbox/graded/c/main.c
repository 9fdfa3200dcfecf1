/*
 * sandbox RECORDS sealed|open CPU_US WALL_US MEMORY OUTPUT TASKS FILE_SIZE FOLDER VIEW -- COMMAND
 *
 * Runs COMMAND in FOLDER, within limits. In the folder RECORDS it reads `stdin`, and writes `stdout`, `stderr`
 * and `report`, or `problem` if the command could not be confined.
 *
 * This process supervises from outside the program's process namespace, where the program cannot name it.
 */
#include "sandbox.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <time.h>

enum { FIXED_WORDS = 10, SIGNALS = 3 };

void fail(const char *what) {
  fprintf(stderr, "%s: %s\n", what, strerror(errno));
  _exit(2);
}

/* The mounts, which start at the word `first`, and the command. */
static struct plan read_mounts(int count, char **words, int first) {
  struct plan plan = {0};
  if (first >= count || !(plan.command = read_view(words + first, &plan.view))) {
    fputs("This program is part of Proctor, which starts it to grade a solution.\n", stderr);
    exit(2);
  }
  return plan;
}

static struct plan read_plan(int count, char **words) {
  struct plan plan = read_mounts(count, words, FIXED_WORDS);
  plan.sealed = strcmp(words[2], "open");
  plan.limits = (struct amounts){atoll(words[3]), atoll(words[4]), atoll(words[5]), atoll(words[6]), atoll(words[7])};
  plan.file_bytes = atoll(words[8]);
  plan.folder = words[9];
  return plan;
}

static void close_inherited_files(void) {
  enum { CLOSE_RANGE = 436 };
  if (syscall(CLOSE_RANGE, STDERR_FILENO + 1, ~0U, 0) == 0) return;
  for (int file = STDERR_FILENO + 1; file < 65536; file++) close(file);
}

static int watch_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  const int watched[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
  for (int at = 0; at < 4; at++) sigaddset(&signals, watched[at]);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  signal(SIGCHLD, SIG_DFL);
  signal(SIGPIPE, SIG_IGN);
  int file = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (file < 0) fail("watching signals");
  return file;
}

static long long now_us(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static long long microseconds(struct timeval time) { return time.tv_sec * 1000000LL + time.tv_usec; }

static const char *exceeded(const struct amounts *used, const struct amounts *limits) {
  if (limits->tasks && used->tasks > limits->tasks) return "processes";
  if (limits->memory_bytes && used->memory_bytes > limits->memory_bytes) return "memory";
  if (limits->output_bytes && used->output_bytes > limits->output_bytes) return "output";
  if (limits->cpu_us && used->cpu_us > limits->cpu_us) return "cpu";
  if (limits->wall_us && used->wall_us > limits->wall_us) return "wall";
  return NULL;
}

/* Returns when init has ended or a limit is passed. False if this process was told to stop. */
static bool supervise(const struct plan *plan, pid_t init, struct pollfd *sources, struct amounts *used) {
  long long start = now_us();
  while (!exceeded(used, &plan->limits)) {
    poll(sources, SIGNALS + 1, SAMPLE_MS);
    move_streams(sources, used, plan->limits.output_bytes);
    struct signalfd_siginfo notice;
    if (read(sources[SIGNALS].fd, &notice, sizeof notice) > 0 && notice.ssi_signo != SIGCHLD) return false;

    used->wall_us = now_us() - start;
    add_samples(used);
    siginfo_t ended = {0};
    if (waitid(P_PID, init, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid) break;
  }
  return true;
}

static void write_report(int file, int status, const struct amounts *used, const char *limit) {
  dprintf(file, "{\"code\":%d,\"signal\":%d,\"limit\":\"%s\",\"cpuUs\":%lld,\"wallUs\":%lld,\"memoryBytes\":%lld}\n",
          WIFEXITED(status) ? WEXITSTATUS(status) : -1, WIFSIGNALED(status) ? WTERMSIG(status) : 0, limit ? limit : "",
          used->cpu_us, used->wall_us, used->memory_bytes);
}

int main(int count, char **words) {
  if (count > 1 && !strcmp(words[1], "hide")) {
    struct plan mounts = read_mounts(count, words, 2);
    exec_hiding(&mounts);
  }
  struct plan plan = read_plan(count, words);
  close_inherited_files();
  if (chdir(words[1]) || !freopen("problem", "w", stderr)) fail(words[1]);
  setbuf(stderr, NULL);
  int report = open("report", O_WRONLY | O_CREAT | O_CLOEXEC, 0600), program_ends[3];
  if (report < 0) fail("opening the report");
  struct pollfd sources[SIGNALS + 1];
  open_streams(program_ends, sources);

  if (plan.sealed) {
    create_namespaces();
    configure_loopback();
    if (unshare(CLONE_NEWIPC)) fail("creating an IPC namespace");
  }
  sources[SIGNALS] = (struct pollfd){watch_signals(), POLLIN, 0};
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct outcome *outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (outcome == MAP_FAILED) fail("sharing memory");
  start_sampling(&plan, outcome);
  /* Threads must be started before this: the kernel refuses new ones after unshare(CLONE_NEWPID). */
  if (plan.sealed && unshare(CLONE_NEWPID)) fail("creating a process namespace");

  pid_t init = fork();
  if (init < 0) fail("fork");
  if (init == 0) {
    for (int at = 0; at <= SIGNALS; at++) close(sources[at].fd);
    run_init(&plan, program_ends, outcome);
  }
  for (int at = 0; at < 3; at++) close(program_ends[at]);

  struct amounts used = {0};
  bool finished = supervise(&plan, init, sources, &used);
  /* Killing init also kills every process in its namespace. */
  kill(init, SIGKILL);
  if (!plan.sealed && outcome->program) kill(-outcome->program, SIGKILL);
  waitpid(init, NULL, 0);
  if (!plan.sealed) end_descendants();
  if (!finished) fputs("it was interrupted\n", stderr);
  if (!finished || !outcome->started) return 2;

  while (!exceeded(&used, &plan.limits) && move_streams(sources, &used, plan.limits.output_bytes)) continue;
  raise_to(&used.cpu_us, microseconds(outcome->usage.ru_utime) + microseconds(outcome->usage.ru_stime));
  raise_to(&used.memory_bytes, outcome->usage.ru_maxrss * 1024LL);
  write_report(report, outcome->ended ? outcome->status : SIGKILL, &used, exceeded(&used, &plan.limits));
  return 0;
}
