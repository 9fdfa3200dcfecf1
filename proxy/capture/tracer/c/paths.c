// The quick way to resolve a name, which serves when no link, ".." or sandbox is involved.
#include "paths.h"
#include "folders.h"
#include "memory.h"
#include "mounts.h"
#include "repeats.h"

enum shortcut { SHORTCUT_FOUND, SHORTCUT_REPEAT, SHORTCUT_UNSURE };

/** Appends the components of `name`, and returns how many there were, or -1 if that takes a real walk. */
static int join(char *path, const char *name) {
  size_t used = strcmp(path, "/") ? strlen(path) : 0;
  if (used + strlen(name) + 2 > PATH_MAX) return -1;
  int components = 0;
  for (size_t length; *(name += strspn(name, "/")); name += length) {
    length = strcspn(name, "/");
    if (length == 1 && name[0] == '.') continue;
    if (length == 2 && name[0] == '.' && name[1] == '.') return -1;
    path[used++] = '/';
    memcpy(path + used, name, length);
    path[used += length] = 0;
    components++;
  }
  return components;
}

static enum shortcut try_shortcut(struct task *task, int folder, const char *name, int flags,
                                  struct target *target) {
  char *path = strcpy(target->path, "/");
  int copy = -1;
  if (name[0] != '/' && !read_folder(task, folder, path, &copy)) return SHORTCUT_UNSURE;
  if (path[0] != '/' || ends_with(path, " (deleted)")) return SHORTCUT_UNSURE;
  size_t start = strlen(path);
  int components = join(path, name);
  if (components < 0) return SHORTCUT_UNSURE;

  target->nameless = target->reopened = false;
  const char *from_copy = copy >= 0 && components == 1 ? base_name(path) : path;
  target->error = fstatat(copy, from_copy, &target->stat, AT_SYMLINK_NOFOLLOW) ? errno : 0;
  if (!target->error && S_ISLNK(target->stat.st_mode) && (flags & LOOKUP_FOLLOW)) return SHORTCUT_UNSURE;
  // Something outside the run may have moved a folder that is remembered. Only a read that finds its file
  // goes by memory.
  bool is_found_by_read = !target->error && (flags & LOOKUP_UNREAD);
  if (!is_found_by_read && name[0] != '/' && has_moved(task, folder, path, start)) return SHORTCUT_UNSURE;
  if (components > 1 && !is_free_of_links(path)) return SHORTCUT_UNSURE;
  if (is_found_by_read && has_read(task, target)) return SHORTCUT_REPEAT;
  strcpy(target->reach, path);
  return SHORTCUT_FOUND;
}

bool resolve(struct task *task, int folder, const char *name, int flags, struct target *target) {
  if (strlen(name) >= PATH_MAX || (!name[0] && !(flags & LOOKUP_EMPTY))) return false;
  bool is_absolute = name[0] == '/' && !(flags & LOOKUP_IN_ROOT);
  bool trusts_start = check_view(task) || is_absolute;
  if (trusts_start && !task->is_sandboxed && !(flags & LOOKUP_IN_ROOT)) {
    enum shortcut result = try_shortcut(task, folder, name, flags, target);
    if (result != SHORTCUT_UNSURE) return result == SHORTCUT_FOUND;
  }
  char link[32] = "cwd";
  if (folder != AT_FDCWD) snprintf(link, sizeof link, "fd/%d", folder);
  return walk(task, is_absolute ? NULL : link, name, flags, target);
}

bool resolve_argument(struct task *task, int folder, uint64_t name, int flags, struct target *target) {
  char text[PATH_MAX];
  return read_string(task, name, text, sizeof text) && resolve(task, folder, text, flags, target);
}

bool resolve_descriptor(struct task *task, int fd, struct target *target) {
  return fd >= 0 && resolve(task, fd, "", LOOKUP_EMPTY, target);
}

bool is_stream(const struct target *target) {
  mode_t mode = target->stat.st_mode;
  if (target->error) return false;
  if (S_ISCHR(mode) || S_ISFIFO(mode) || S_ISSOCK(mode) || target->path[0] != '/') return true;
  for (int fd = STDOUT_FILENO; target->reopened && fd <= STDERR_FILENO; fd++) {
    struct stat stream;
    if (fstat(fd, &stream) == 0 && same_file(&stream, &target->stat)) return true;
  }
  return false;
}
