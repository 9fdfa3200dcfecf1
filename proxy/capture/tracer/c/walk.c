// Resolves a name as the kernel would for a traced thread: with its root, its mounts and its /proc/self.
#include "memory.h"
#include "mounts.h"
#include "repeats.h"
#include "report.h"
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#define MAX_LINKS 40

struct walk {
  struct task *task;
  struct target *target;
  /** Points to `target->reach`: a prefix that leads into the thread's root, then a path under it. */
  char *at;
  /** The length of that prefix, which ".." never removes. */
  size_t floor;
  char root[PATH_SIZE];
  /** What is left of the name. Links are spliced in at its front. */
  char rest[2 * PATH_MAX];
  int links;
};

static void go_to_root(struct walk *walk) {
  strcpy(walk->at, walk->root);
  walk->floor = strlen(walk->root);
}

static bool go_to(struct walk *walk, const char *root, const char *path) {
  walk->floor = strlen(root);
  return snprintf(walk->at, PATH_SIZE, "%s%s", root, strcmp(path, "/") ? path : "") < PATH_MAX;
}

static bool go_down(struct walk *walk, const char *name, size_t length) {
  size_t used = strlen(walk->at);
  errno = ENAMETOOLONG;
  if (used + length + 2 > PATH_MAX) return false;
  walk->at[used] = '/';
  memcpy(walk->at + used + 1, name, length);
  walk->at[used + 1 + length] = 0;
  return true;
}

static void go_up(struct walk *walk) {
  char *slash = strrchr(walk->at + walk->floor, '/');
  if (slash) *slash = 0;
  if (!walk->at[0]) go_to_root(walk);
}

/** Whether the walk has reached the file that `link` leads to. A folder must also be on the same mount. */
static bool is_at(const struct walk *walk, int folder, const char *link) {
  const struct stat *wanted = &walk->target->stat;
  char place[PATH_SIZE + 1];
  struct stat here;
  snprintf(place, sizeof place, "%s%s", walk->at, S_ISDIR(wanted->st_mode) ? "/" : "");
  if (lstat(place, &here) || !same_file(&here, wanted)) return false;
  return !S_ISDIR(wanted->st_mode) || share_mount(folder, link, place);
}

/** Follows a link such as /proc/PID/fd/3, which leads to an open file whatever its text says. */
static bool jump(struct walk *walk, int folder, const char *link) {
  struct target *target = walk->target;
  char text[PATH_MAX], jail[PATH_MAX];
  if (!read_link(folder, link, text, sizeof text) || fstatat(folder, link, &target->stat, 0)) return false;

  if (text[0] != '/' ||
      (ends_with(text, " (deleted)") && !S_ISDIR(target->stat.st_mode) && access(text, F_OK) != 0)) {
    target->nameless = true;
    if (ends_with(text, " (deleted)")) *strrchr(text, ' ') = 0;
    strcpy(target->path, text);
    if (folder != AT_FDCWD) snprintf(walk->at, PATH_SIZE, "/proc/%d/%.32s", walk->task->tid, link);
    return true;
  }
  if (read_link(walk->task->proc, "root", jail, sizeof jail) && is_within(jail, text)) {
    const char *inside = text + (jail[1] ? strlen(jail) : 0);
    if (go_to(walk, view_of(walk->task), inside) && is_at(walk, folder, link)) return true;
  }
  // It was opened before the thread entered its sandbox, or it is a folder that has been removed.
  if (go_to(walk, "", text) && (is_at(walk, folder, link) || target->stat.st_nlink == 0)) return true;
  // A process that is killed meanwhile loses its links, and its call is never made.
  if (read_link(folder, link, text, sizeof text)) errno = EXDEV;
  return false;
}

static bool is_in_proc(const struct walk *walk) {
  char folder[PATH_SIZE];
  struct statfs filesystem;
  if (major(walk->target->stat.st_dev) != 0) return false; // It is on a disk.
  strcpy(folder, walk->at);
  *(char *)base_name(folder) = 0;
  return statfs(folder, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC;
}

static bool follow_link(struct walk *walk) {
  const char *name = base_name(walk->at);
  bool in_proc = is_in_proc(walk);
  if (in_proc && (!strcmp(name, "self") || !strcmp(name, "thread-self"))) {
    char own[64];
    pid_t pid = walk->task->process->pid;
    if (name[0] == 's') snprintf(own, sizeof own, "/proc/%d", pid);
    else snprintf(own, sizeof own, "/proc/%d/task/%d", pid, walk->task->tid);
    return go_to(walk, "", own);
  }
  char text[PATH_MAX];
  if (!read_link(AT_FDCWD, walk->at, text, sizeof text)) {
    walk->target->error = errno;
    return true;
  }
  if (in_proc && (text[0] == '/' || strchr(text, ':'))) {
    walk->target->reopened = !walk->rest[0];
    return jump(walk, AT_FDCWD, strcpy(text, walk->at));
  }

  size_t length = strlen(text), rest = strlen(walk->rest);
  errno = ENAMETOOLONG;
  if (length + rest >= sizeof walk->rest) return false;
  memmove(walk->rest + length, walk->rest, rest + 1);
  memcpy(walk->rest, text, length);
  if (text[0] == '/') go_to_root(walk);
  else go_up(walk);
  return true;
}

/** Resolves one component. After a missing one, the rest are only appended. */
static bool step(struct walk *walk, bool follow_last) {
  struct target *target = walk->target;
  const char *name = walk->rest + strspn(walk->rest, "/");
  size_t length = strcspn(name, "/");
  bool stays = length == 0 || (length == 1 && name[0] == '.');
  bool rises = length == 2 && name[0] == '.' && name[1] == '.';
  if (!stays && !rises && !go_down(walk, name, length)) return false;
  memmove(walk->rest, name + length, strlen(name + length) + 1);

  if (rises) go_up(walk);
  if (stays || rises || target->error) return true;
  if (lstat(walk->at, &target->stat)) target->error = errno;
  if (target->error || !S_ISLNK(target->stat.st_mode) || !(walk->rest[0] || follow_last)) return true;
  if (++walk->links <= MAX_LINKS) return follow_link(walk);
  target->error = ELOOP;
  return true;
}

static bool give_up(struct task *task) {
  int cause = errno;
  if (cause == EACCES || cause == EPERM) report_unreadable(task);
  else if (cause != ENOENT && cause != ESRCH && is_first_time(task, "unresolved")) {
    report_gap(task->process->pid, MISSED_ANYTHING, "A path could not be resolved: %s",
               cause == EXDEV ? "it lies on a mount that the tracer cannot reach" : strerror(cause));
  }
  return false;
}

bool walk(struct task *task, const char *start, const char *name, int flags, struct target *target) {
  struct walk state = {.task = task, .target = target, .at = target->reach}, *walk = &state;
  target->error = 0;
  target->nameless = target->reopened = false;
  strcpy(walk->root, view_of(task));
  strcpy(walk->rest, name);
  go_to_root(walk);
  if (start && !jump(walk, task->proc, start)) return give_up(task);
  if (flags & LOOKUP_IN_ROOT) walk->floor = strlen(strcpy(walk->root, walk->at));

  while (walk->rest[0] && !target->nameless) {
    if (!step(walk, flags & LOOKUP_FOLLOW)) return give_up(task);
  }
  if (target->nameless) return !walk->rest[0];

  if (strlen(walk->at) == walk->floor) strcat(walk->at, "/");
  if (!target->error && lstat(walk->at, &target->stat)) target->error = errno;
  name_from_outside(task, target);
  if (target->path[1] && ends_with(target->path, "/")) *strrchr(target->path, '/') = 0;
  return true;
}
