#include "folders.h"
#include "set.h"

/** How long the caches last. It is short because the tracer cannot see changes made from outside the run. */
#define LIFETIME_MS 10

/** Cache entries are valid only in the period in which they were made. */
static uint64_t period = 1;
static double period_began;
/** Threads whose change was allowed and may not have happened yet. Nothing is remembered while there is one. */
static pid_t *changing;
static size_t changing_count;

void forget_folders(void) { period++; }

void note_folder_change(struct task *task) {
  changing = resize(changing, (changing_count + 1) * sizeof *changing);
  changing[changing_count++] = task->tid;
}

void check_remembered_folders(struct task *task) {
  double time = now();
  bool has_expired = time < period_began || time > period_began + LIFETIME_MS;
  if (has_expired) period_began = time;
  if (has_expired || changing_count) forget_folders();
  // A thread's change is over once it makes another call, sleeps or exits.
  for (size_t i = changing_count; i-- > 0;) {
    const struct task *other = known_task(changing[i]);
    if (!other || other == task || (has_expired && !is_busy(other))) changing[i] = changing[--changing_count];
  }
}

bool read_working_folder(struct task *task, char *path) {
  static struct {
    uint64_t period, serial;
    pid_t tid;
    char path[PATH_MAX];
  } known[16], *entry;
  entry = &known[task->tid % COUNT(known)];
  if (entry->period != period || entry->tid != task->tid || entry->serial != task->process->serial) {
    if (!read_link(task->proc, "cwd", entry->path, sizeof entry->path)) return false;
    entry->period = period;
    entry->tid = task->tid;
    entry->serial = task->process->serial;
  }
  strcpy(path, entry->path);
  return true;
}

bool is_free_of_links(const char *path) {
  enum { NO_SYMLINKS = 4 };
  static uint64_t known[1024];
  char folder[PATH_MAX];
  *(char *)mempcpy(folder, path, base_name(path) - path) = 0;
  uint64_t key = hash_mix(hash_text(folder), period);
  if (known[key % COUNT(known)] == key) return true;

  struct {
    uint64_t flags, mode, resolve;
  } how = {O_PATH | O_CLOEXEC, 0, NO_SYMLINKS};
  int fd = syscall(NR_OPENAT2, AT_FDCWD, folder, &how, sizeof how);
  if (fd < 0 && errno != ENOENT) return false;
  if (fd >= 0) close(fd);
  known[key % COUNT(known)] = key;
  return true;
}
