#include "folders.h"
#include "set.h"

/** How long the caches last. It is short because the tracer cannot see changes made from outside the run. */
#define LIFETIME_MS 10
/** Making a copy of a descriptor costs about as much as reading its link twice. */
#define USES_BEFORE_COPY 3

/** Cache entries are valid only in the period in which they were made. */
static uint64_t period = 1;
static double period_began;
/** Threads whose change was allowed and may not have happened yet. Nothing is remembered while there is one. */
static pid_t *changing;
static size_t changing_count;

/**
 * The descriptor that the latest calls have named, as `grep -r` names one folder for each file in it. Comparing
 * it with a copy is five times as fast as reading its link in /proc. A copy keeps a lock on the folder alive,
 * and its mount busy, so it is closed at the next trapped call of another kind, or else by the timer.
 */
static struct {
  pid_t tid;
  int number, uses, copy;
  char path[PATH_MAX];
} open_folder = {.copy = -1};
static int timer;

int folders_start(void) { return timer = create_timer(); }

static void close_copy(void) {
  if (open_folder.copy >= 0) close(open_folder.copy);
  open_folder.copy = -1;
  open_folder.uses = 0;
}

void forget_folders(void) {
  period++;
  close_copy();
}

void note_folder_change(struct task *task) {
  close_copy();
  changing = resize(changing, (changing_count + 1) * sizeof *changing);
  changing[changing_count++] = task->tid;
}

void check_remembered_folders(struct task *task, int first_argument) {
  if (task->tid != open_folder.tid || first_argument != open_folder.number) close_copy();
  open_folder.tid = task->tid;
  open_folder.number = first_argument;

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

static bool read_afresh(struct task *task, int fd, char *path) {
  char link[32] = "cwd";
  if (fd != AT_FDCWD) snprintf(link, sizeof link, "fd/%d", fd);
  return read_link(task->proc, link, path, PATH_MAX);
}

static bool read_working_folder(struct task *task, char *path) {
  static struct {
    uint64_t period, serial;
    pid_t tid;
    char path[PATH_MAX];
  } known[16], *entry;
  entry = &known[task->tid % COUNT(known)];
  if (entry->period != period || entry->tid != task->tid || entry->serial != task->process->serial) {
    if (!read_afresh(task, AT_FDCWD, entry->path)) return false;
    entry->period = period;
    entry->tid = task->tid;
    entry->serial = task->process->serial;
  }
  strcpy(path, entry->path);
  return true;
}

static void make_copy(struct task *task) {
  char link[32];
  struct stat file;
  if ((open_folder.copy = borrow_descriptor(task->process, open_folder.number)) < 0) return;
  snprintf(link, sizeof link, "/proc/self/fd/%d", open_folder.copy);
  bool is_folder = fstat(open_folder.copy, &file) == 0 && S_ISDIR(file.st_mode);
  if (is_folder && read_link(AT_FDCWD, link, open_folder.path, PATH_MAX)) set_timer(timer, LIFETIME_MS);
  else close_copy();
}

/** Whether the thread's descriptor is still the open file that was copied. No call announces a dup2(2). */
static bool copy_is_current(const struct task *task) {
  enum { COMPARE_FILES = 0 };
  static pid_t tracer;
  if (!tracer) tracer = getpid();
  return syscall(SYS_kcmp, tracer, task->tid, COMPARE_FILES, open_folder.copy, open_folder.number) == 0;
}

bool read_folder(struct task *task, int fd, char *path, int *copy) {
  *copy = -1;
  if (fd == AT_FDCWD) return read_working_folder(task, path);
  if (task->tid == open_folder.tid && fd == open_folder.number) {
    if (open_folder.copy < 0 && ++open_folder.uses == USES_BEFORE_COPY) make_copy(task);
    if (open_folder.copy >= 0 && copy_is_current(task)) *copy = open_folder.copy;
    else if (open_folder.copy >= 0) close_copy();
  }
  if (*copy >= 0) return strcpy(path, open_folder.path);
  return read_afresh(task, fd, path);
}

bool has_moved(struct task *task, int fd, const char *path, size_t length) {
  char current[PATH_MAX];
  if (read_afresh(task, fd, current) && strlen(current) == length && starts_with(path, current)) return false;
  forget_folders();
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
