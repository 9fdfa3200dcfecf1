#include "versions.h"
#include "report.h"
#include "set.h"
#include "settings.h"
#include <sys/sendfile.h>

#define MAX_VERSION_MB 16

static struct set written, moved_folders;

void note_written(const char *path) {
  if (is_reporting()) set_add(&written, hash_text(path));
}

void forget_written(void) {
  set_clear(&written);
  set_clear(&moved_folders);
}

/** Anything in a moved folder counts, as the last snapshot does not have it under this name. */
static bool was_written(const char *path) {
  if (set_has(&written, hash_text(path))) return true;
  if (!moved_folders.count) return false;
  char folder[PATH_SIZE];
  strcpy(folder, path);
  for (char *slash; (slash = strrchr(folder, '/'));) {
    *slash = 0;
    if (set_has(&moved_folders, hash_text(folder))) return true;
  }
  return false;
}

void note_moved(const struct target *from, const struct target *to) {
  if (is_directory(from)) set_add(&moved_folders, hash_text(to->path));
  else note_written(to->path);
}

static bool is_ignored(const char *path) {
  if (is_within(settings.workspace, path)) path += strlen(settings.workspace);
  else if (is_within("/dev", path) || is_within("/proc", path) || is_within("/sys", path)) return true;
  for (size_t i = 0; i < settings.ignored_folders.count; i++) {
    char component[NAME_MAX + 3];
    snprintf(component, sizeof component, "/%s/", settings.ignored_folders.items[i]);
    if (strstr(path, component)) return true;
  }
  return false;
}

static bool copy_file(int from, const char *name, off_t size) {
  int to = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (to < 0) return false;
  ssize_t copied = 0;
  while (size > 0 && (copied = sendfile(to, from, NULL, size)) > 0) size -= copied;
  int cause = errno;
  close(to);
  if (copied < 0) unlink(name);
  errno = cause;
  return copied >= 0;
}

void keep_version(const struct task *task, const struct target *target) {
  static unsigned long copies;
  const char *path = target->path;
  pid_t pid = task->process->pid;
  if (!is_reporting() || !is_regular(target) || target->nameless || !was_written(path) || is_ignored(path))
    return;
  // Skip empty files outside the workspace, which compilers and mktemp make by the thousand.
  if (target->stat.st_size == 0 && !is_within(settings.workspace, path)) return;
  if (target->stat.st_size > MAX_VERSION_MB << 20) {
    report_gap(pid, MISSED_NOTHING, "A version of %s was not kept: it is larger than %d MB", path,
               MAX_VERSION_MB);
    return;
  }

  char copy[PATH_SIZE];
  snprintf(copy, sizeof copy, "%s/%lu", settings.folder, ++copies);
  int from = open(target->reach, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (from >= 0 && copy_file(from, copy, target->stat.st_size)) {
    report(&(struct record){.type = RECORD_VERSION, .pid = pid, .texts = {path, copy}});
  } else if (errno != ENOENT) {
    report_gap(pid, MISSED_NOTHING, "A version of %s was not kept: %s", path, strerror(errno));
  }
  if (from >= 0) close(from);
}
