#include "process.h"
#include "family.h"
#include "holds.h"
#include "relays.h"
#include "report.h"
#include <sys/epoll.h>
#include <sys/ioctl.h>

#define BUCKETS 1024

static struct process *processes[BUCKETS];
static struct task *tasks[BUCKETS];
/** An epoll set with a pidfd for each process, since death by a signal gives no other notice. */
static int endings;
static pid_t tracer;

int processes_start(void) {
  tracer = getpid();
  endings = epoll_create1(EPOLL_CLOEXEC);
  if (endings < 0) die("watch processes");
  return endings;
}

static struct process **process_slot(pid_t pid) {
  struct process **slot = &processes[(unsigned)pid % BUCKETS];
  while (*slot && (*slot)->pid != pid) slot = &(*slot)->next_in_bucket;
  return slot;
}

static struct task **task_slot(pid_t tid) {
  struct task **slot = &tasks[(unsigned)tid % BUCKETS];
  while (*slot && (*slot)->tid != tid) slot = &(*slot)->next_in_bucket;
  return slot;
}

struct process *known_process(pid_t pid) { return *process_slot(pid); }

struct task *known_task(pid_t tid) { return *task_slot(tid); }

bool is_busy(const struct task *task) {
  char stat[256];
  return read_text(task->proc, "stat", stat, sizeof stat) && (strstr(stat, ") R ") || strstr(stat, ") D "));
}

bool runs_program(const struct task *task, const char *name) {
  char program[PATH_MAX];
  return read_link(task->proc, "exe", program, sizeof program) && !strcmp(base_name(program), name);
}

static void read_user(struct process *process, const char *status) {
  const char *uids = strstr(status, "\nUid:"), *gids = strstr(status, "\nGid:");
  if (uids) sscanf(uids, " Uid: %*u %*u %*u %u", &process->uid);
  if (gids) sscanf(gids, " Gid: %*u %*u %*u %u", &process->gid);
  process->user_changed = false;
}

void refresh_user(struct task *task) {
  char status[1024];
  if (read_text(task->proc, "status", status, sizeof status)) read_user(task->process, status);
}

int pid_depth(const char *status) {
  int depth = 0;
  const char *line = strstr(status, "\nNSpid:");
  while (line && *++line && *line != '\n') depth += *line == '\t';
  return depth;
}

static struct process *announce(pid_t pid, const char *status) {
  static uint64_t serial;
  hold_if_command_ended(); // The next command belongs to the next turn.
  pid_t parent = number_after(status, "\nPPid:");
  if (parent <= 1 || parent == tracer || !(known_process(parent) || task_of(parent))) parent = 0;

  struct process *process = resize(NULL, sizeof *process);
  *process = (struct process){.pid = pid, .parent = parent, .serial = ++serial};
  process->pid_depth = pid_depth(status);
  read_user(process, status);
  inherit_relay(process);
  const struct process *forker = known_process(parent);
  process->has_interrupting_handler = forker && forker->has_interrupting_handler;
  process->pidfd = syscall(NR_PIDFD_OPEN, pid, 0);
  epoll_ctl(endings, EPOLL_CTL_ADD, process->pidfd, &(struct epoll_event){EPOLLIN, {.ptr = process}});
  *process_slot(pid) = process;
  report(&(struct record){.type = RECORD_PROCESS, .pid = pid, .number = parent});
  note_start(process);
  return process;
}

struct task *task_of(pid_t tid) {
  struct task *task = known_task(tid);
  if (task) return task;

  char name[32], status[4096];
  snprintf(name, sizeof name, "/proc/%d", tid);
  int proc = open(name, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (proc < 0 || !read_text(proc, "status", status, sizeof status)) {
    if (errno != ENOENT && errno != ESRCH) {
      report_gap(0, MISSED_ANYTHING, "Process %d could not be inspected: %s", tid, strerror(errno));
    }
    if (proc >= 0) close(proc);
    return NULL;
  }
  pid_t pid = number_after(status, "\nTgid:");
  struct process *process = known_process(pid);
  if (!process) process = announce(pid, status);

  task = resize(NULL, sizeof *task);
  *task = (struct task){.tid = tid, .proc = proc, .process = process, .next_in_process = process->tasks};
  return process->tasks = *task_slot(tid) = task;
}

void forget_task(pid_t tid) {
  struct task **slot = task_slot(tid), *task = *slot;
  if (!task) return;
  *slot = task->next_in_bucket;
  for (slot = &task->process->tasks; *slot != task;) slot = &(*slot)->next_in_process;
  *slot = task->next_in_process;
  close(task->proc);
  free(task);
}

void forget_other_threads(struct task *task) {
  for (struct task *other = task->process->tasks, *next; other; other = next) {
    next = other->next_in_process;
    if (other != task) forget_task(other->tid);
  }
}

static bool is_zombie(pid_t pid) {
  char name[32], status[512];
  snprintf(name, sizeof name, "/proc/%d/status", pid);
  return !read_text(AT_FDCWD, name, status, sizeof status) || strstr(status, "\nState:\tZ");
}

void meet_process(pid_t pid) {
  if (!known_process(pid) && !is_zombie(pid)) task_of(pid);
}

static void meet_branch(pid_t pid) {
  meet_process(pid);
  each_child(pid, meet_branch);
}

void meet_children(pid_t pid) { each_child(pid, meet_process); }

void meet_descendants(void) { each_child(tracer, meet_branch); }

static struct {
  pid_t id, found;
  int depth;
  char space[64];
} wanted;

static void read_pid_space(pid_t tid, char *space) {
  char name[32];
  snprintf(name, sizeof name, "/proc/%d/ns/pid", tid);
  if (!read_link(AT_FDCWD, name, space, sizeof wanted.space)) space[0] = 0;
}

static void search_thread(pid_t tid) {
  char name[32], status[4096], space[sizeof wanted.space];
  snprintf(name, sizeof name, "/proc/%d/status", tid);
  if (!read_text(AT_FDCWD, name, status, sizeof status) || pid_depth(status) < wanted.depth) return;
  char *ids = strstr(status, "\nNSpid:");
  for (int level = 0; ids && level < wanted.depth; level++) ids = strchr(ids + 1, '\t');
  if ((ids ? atoi(ids) : tid) != wanted.id) return;
  // Sibling PID namespaces reuse the same ids, so prefer a match in the viewer's own.
  read_pid_space(tid, space);
  if (!wanted.found || !strcmp(space, wanted.space)) wanted.found = tid;
}

static void search_branch(pid_t pid) {
  each_thread(pid, search_thread);
  each_child(pid, search_branch);
}

struct task *task_known_as(pid_t id, const struct process *viewer) {
  wanted.id = id;
  wanted.found = 0;
  wanted.depth = viewer->pid_depth;
  read_pid_space(viewer->pid, wanted.space);
  each_child(tracer, search_branch);
  return wanted.found && !is_zombie(wanted.found) ? task_of(wanted.found) : NULL;
}

void each_process(void (*visit)(struct process *process)) {
  for (size_t i = 0; i < BUCKETS; i++) {
    for (struct process *process = processes[i]; process; process = process->next_in_bucket) visit(process);
  }
}

void report_end(struct process *process, int wait_status) {
  if (process->end_reported) return;
  process->end_reported = true;
  report(&(struct record){.type = RECORD_EXIT, .pid = process->pid, .number = wait_status});
  note_end(process);
  note_relay_end(process);
}

/**
 * A dead process's wait status, from /proc/PID/stat while it is a zombie, or from its pidfd on Linux 6.15 and
 * later.
 */
static int final_status(const struct process *process) {
  char name[32], stat[1024];
  snprintf(name, sizeof name, "/proc/%d/stat", process->pid);
  if (read_text(AT_FDCWD, name, stat, sizeof stat) && strstr(stat, ") Z ")) {
    int status = atoi(strrchr(stat, ' '));
    if (status) return status; // Zero is also what a reader without permission is shown.
  }
  enum { PIDFD_WANT_EXIT = 8 };
  struct pidfd_facts {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t status;
  } facts = {.mask = PIDFD_WANT_EXIT};
  bool known = ioctl(process->pidfd, _IOWR(0xFF, 11, struct pidfd_facts), &facts) == 0;
  return known && (facts.mask & PIDFD_WANT_EXIT) ? facts.status : STATUS_UNKNOWN;
}

void collect_ended_processes(void) {
  for (struct epoll_event event; epoll_wait(endings, &event, 1, 0) == 1;) {
    struct process *process = event.data.ptr;
    if (!process->end_reported) report_end(process, final_status(process));
    while (process->tasks) forget_task(process->tasks->tid);
    *process_slot(process->pid) = process->next_in_bucket;
    epoll_ctl(endings, EPOLL_CTL_DEL, process->pidfd, NULL);
    close(process->pidfd);
    free(process);
  }
}

bool stat_descriptor(const struct task *task, int fd, struct stat *file) {
  char name[32];
  snprintf(name, sizeof name, "fd/%d", fd);
  return fstatat(task->proc, name, file, 0) == 0;
}

int borrow_descriptor(const struct process *process, int fd) {
  return syscall(NR_PIDFD_GETFD, process->pidfd, fd, 0);
}
