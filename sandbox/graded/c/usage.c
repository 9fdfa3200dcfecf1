/*
 * Limits are kept by sampling, because rlimits bind one process at a time, and one on address space stops the JVM
 * and Node from starting. Control groups would need a privilege.
 */
#include "sandbox.h"

#include <dirent.h>
#include <sys/shm.h>

enum { MOST_PROCESSES = 1 << 15 };

struct process {
  int pid, parent;
  long long own_ticks, reaped_ticks, threads, pages;
};

/* State that only the sampling thread uses. */
static struct process processes[MOST_PROCESSES];

static bool read_text(const char *path, char *text, size_t size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t length = read(file, text, size - 1);
  close(file);
  text[length > 0 ? length : 0] = 0;
  return length > 0;
}

static bool read_process(int pid, struct process *process) {
  char path[64], text[1024];
  snprintf(path, sizeof path, "/proc/%d/stat", pid);
  const char *after_name = read_text(path, text, sizeof text) ? strrchr(text, ')') : NULL;
  long long user, system, reaped_user, reaped_system;
  if (!after_name ||
      sscanf(after_name, ") %*c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld %lld %lld %lld %*s %*s %lld %*s %*s %*s %lld",
             &process->parent, &user, &system, &reaped_user, &reaped_system, &process->threads, &process->pages) != 7)
    return false;
  process->pid = pid;
  process->own_ticks = user + system;
  process->reaped_ticks = reaped_user + reaped_system;
  return true;
}

static bool is_descendant(struct process process) {
  while (process.parent != getpid())
    if (process.parent <= 1 || !read_process(process.parent, &process)) return false;
  return true;
}

/* A sealed program has a /proc of its own, in which every process counts. */
static int list_processes(struct process found[MOST_PROCESSES], bool sealed) {
  int count = 0;
  DIR *folder = opendir("/proc");
  if (!folder) fail("reading /proc");
  for (struct dirent *entry; count < MOST_PROCESSES && (entry = readdir(folder));) {
    int pid = atoi(entry->d_name);
    if (pid > 0 && read_process(pid, &found[count]) && (sealed || is_descendant(found[count]))) count++;
  }
  closedir(folder);
  return count;
}

/* A process's proportional set size (PSS). Each thread is tried in turn, as the first may have ended. */
static long long proportional_bytes(const struct process *process) {
  char path[320], text[512];
  long long bytes = process->pages * getpagesize();
  snprintf(path, sizeof path, "/proc/%d/task", process->pid);
  DIR *threads = opendir(path);
  if (!threads) return 0;
  for (struct dirent *entry; (entry = readdir(threads));) {
    snprintf(path, sizeof path, "/proc/%d/task/%s/smaps_rollup", process->pid, entry->d_name);
    const char *line = read_text(path, text, sizeof text) ? strstr(text, "\nPss:") : NULL;
    if (!line) continue;
    bytes = atoll(line + strlen("\nPss:")) * 1024;
    break;
  }
  closedir(threads);
  return bytes;
}

/* Memory that belongs to no process: files in scratch folders, and System V segments. */
static long long unowned_bytes(const struct plan *plan) {
  struct shm_info segments = {0};
  if (!plan->sealed) return 0;
  shmctl(0, SHM_INFO, (struct shmid_ds *)&segments);
  return scratch_bytes(plan) + (long long)segments.shm_rss * getpagesize();
}

static long long memory_bytes(const struct plan *plan, int count, long long peak) {
  static long long previous;
  long long unowned = unowned_bytes(plan), resident = unowned, shared = unowned;
  bool is_readable = true;
  for (int at = 0; at < count; at++) {
    resident += processes[at].pages * getpagesize();
    if (processes[at].pages == 0 && processes[at].threads > 1) is_readable = false;
  }
  /* Resident sizes are cheap, but count a page once for each process that maps it. */
  bool is_alone = count <= 2;
  if (is_readable && is_alone) return resident;
  if (is_readable && resident <= peak) return 0;
  for (int at = 0; at < count; at++) shared += proportional_bytes(&processes[at]);
  /* Between vfork and exec a child seems to double its parent, so a size must be seen twice. */
  long long lasting = shared < previous ? shared : previous;
  previous = shared;
  return lasting;
}

/*
 * Total CPU ticks. A parent that ignores SIGCHLD never inherits its children's time, so each process's own
 * time is also added up as it is sampled.
 */
static long long cpu_ticks(int count) {
  static struct {
    int pid;
    long long ticks;
  } seen[MOST_PROCESSES];
  static long long ever_seen;
  long long living = 0;
  for (int at = 0; at < count; at++) {
    const struct process *process = &processes[at];
    int slot = process->pid % MOST_PROCESSES;
    bool is_known = seen[slot].pid == process->pid && seen[slot].ticks <= process->own_ticks;
    ever_seen += process->own_ticks - (is_known ? seen[slot].ticks : 0);
    seen[slot].pid = process->pid;
    seen[slot].ticks = process->own_ticks;
    living += process->own_ticks + process->reaped_ticks;
  }
  return living > ever_seen ? living : ever_seen;
}

/* Memory comes last: reading it waits for every process that is forking. */
void measure(const struct plan *plan, struct amounts *used, void publish(const struct amounts *)) {
  int count = list_processes(processes, plan->sealed);
  long long tasks = -1; /* Init is not the program's. */
  for (int at = 0; at < count; at++) tasks += processes[at].threads;
  raise_to(&used->tasks, tasks);
  raise_to(&used->cpu_us, cpu_ticks(count) * 1000000 / sysconf(_SC_CLK_TCK));
  publish(used);
  raise_to(&used->memory_bytes, memory_bytes(plan, count, used->memory_bytes));
  publish(used);
}

/* Kills all descendants. Orphans are reparented to this process, so `wait` fails only when none is left. */
void end_descendants(void) {
  static struct process left[MOST_PROCESSES];
  do {
    for (int at = list_processes(left, false); at-- > 0;) kill(left[at].pid, SIGKILL);
  } while (wait(NULL) > 0);
}
