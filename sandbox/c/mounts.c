#define _GNU_SOURCE
#include "mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../proxy/network/c/network.h"

char **read_view(char **words, struct view *view) {
  *view = (struct view){.words = words};
  for (; words[0] && strcmp(words[0], "--"); words += 3, view->count++)
    if (!words[1] || !words[2]) return NULL;
  return words[0] && words[1] ? words + 1 : NULL;
}

bool is_kind(const struct view *view, int at, const char *kind) { return !strcmp(view->words[3 * at], kind); }
const char *target_of(const struct view *view, int at) { return view->words[3 * at + 2]; }

static void restrict_at(int folder, const char *path, int flags, uint64_t restrictions) {
  struct {
    uint64_t set, clear, propagation, user_namespace;
  } change = {.set = restrictions};
  if (restrictions && syscall(NR_MOUNT_SETATTR, folder, path, flags, &change, sizeof change))
    fail("making mounts read-only, which needs Linux 5.12");
}

void restrict_mount(const char *path, uint64_t restrictions) { restrict_at(AT_FDCWD, path, 0, restrictions); }

void make_mount_point(const char *path, bool is_folder) {
  if (access(path, F_OK) == 0) return;
  char partial[PATH_MAX];
  for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
    snprintf(partial, sizeof partial, "%.*s", (int)(slash - path), path);
    mkdir(partial, 0755);
  }
  if (is_folder) mkdir(path, 0755);
  else mknod(path, S_IFREG | 0644, 0);
}

/* A detached copy of the mount's source, or -1 for a kind that has none. */
static int copy_source(const struct view *view, int at, uint64_t restrictions) {
  if (is_kind(view, at, "hide") || is_kind(view, at, "scratch")) return -1;
  if (!is_kind(view, at, "write")) restrictions |= READ_ONLY;
  if (is_kind(view, at, "device")) restrictions &= ~NO_DEVICES;
  const char *source = view->words[3 * at + 1];
  int tree = syscall(NR_OPEN_TREE, AT_FDCWD, source, CLONE_TREE | RECURSIVE | O_CLOEXEC);
  if (tree < 0) fail(source);
  restrict_at(tree, "", AT_EMPTY_PATH | RECURSIVE, restrictions);
  return tree;
}

static void attach(int tree, const char *path) {
  struct stat facts;
  if (fstat(tree, &facts)) fail(path);
  make_mount_point(path, S_ISDIR(facts.st_mode));
  if (syscall(NR_MOVE_MOUNT, tree, "", AT_FDCWD, path, FROM_DESCRIPTOR)) fail(path);
  close(tree);
}

/* Not sticky: in a sticky /dev, only the owner of /dev/null could open it with O_CREAT. */
static void mount_empty(const char *path, long long bytes) {
  char options[64] = "mode=755";
  if (bytes) snprintf(options, sizeof options, "mode=755,size=%lld", bytes);
  make_mount_point(path, true);
  if (mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, options)) fail(path);
}

/* Hides a path, and returns true if it was a folder. A missing or unreachable path is skipped. */
static bool hide(const char *path, uint64_t restrictions) {
  struct stat facts;
  if (stat(path, &facts)) return false;
  if (S_ISDIR(facts.st_mode)) mount_empty(path, 0);
  else if (mount("/dev/null", path, NULL, MS_BIND, NULL) == 0) restrict_mount(path, restrictions & NO_DEVICES);
  else if (errno != ENOENT) fail(path);
  return S_ISDIR(facts.st_mode);
}

void show_view(const struct view *view, struct mount_options options) {
  int trees[view->count + 1];
  if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL)) fail("making mounts private");
  /* Sources are copied first, as a mount may hide them. */
  for (int at = 0; at < view->count; at++) trees[at] = copy_source(view, at, options.restrictions);
  if (options.is_rest_read_only) restrict_at(AT_FDCWD, "/", RECURSIVE, READ_ONLY | options.restrictions);

  for (int at = 0; at < view->count; at++) {
    const char *target = target_of(view, at);
    bool hid_folder = is_kind(view, at, "hide") && hide(target, options.restrictions);
    if (options.hid_folder) options.hid_folder[at] = hid_folder;
    if (is_kind(view, at, "scratch")) mount_empty(target, options.scratch_bytes);
    if (trees[at] >= 0) attach(trees[at], target);
  }
}
