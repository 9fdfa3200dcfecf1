#include "mounts.h"

static bool may_differ;

void views_may_differ(void) { may_differ = true; }

bool shares_our_mounts(const struct task *task) {
  static char ours[64];
  char theirs[64];
  if (!ours[0]) read_link(AT_FDCWD, "/proc/self/ns/mnt", ours, sizeof ours);
  return read_link(task->proc, "ns/mnt", theirs, sizeof theirs) && !strcmp(ours, theirs);
}

bool check_view(struct task *task) {
  char root[8];
  if (!may_differ) return true;
  bool has_our_root = read_link(task->proc, "root", root, sizeof root) && !strcmp(root, "/");
  task->is_sandboxed = !has_our_root || !shares_our_mounts(task);
  return false;
}

/** From statx(2), whose older declarations lack the field. Zero before Linux 5.8. */
static uint64_t mount_of(int folder, const char *name) {
  enum { WANT_MOUNT = 0x1000, MOUNT_FIELD = 18 };
  uint64_t facts[32] = {0};
  syscall(SYS_statx, folder, name, 0, WANT_MOUNT, facts);
  return facts[MOUNT_FIELD];
}

bool share_mount(int folder, const char *name, const char *other) {
  return !may_differ || mount_of(folder, name) == mount_of(AT_FDCWD, other);
}

const char *view_of(const struct task *task) {
  static char root[32];
  if (!task->is_sandboxed) return "";
  snprintf(root, sizeof root, "/proc/%d/root", task->tid);
  return root;
}

/** A line of /proc/PID/mountinfo: the folder `root` of a device appears at `point`. */
struct mount {
  long id;
  char device[32], root[PATH_MAX], point[PATH_MAX];
};

static void unescape(char *text) {
  char *out = text;
  for (unsigned code; *text; out++) {
    bool escaped = *text == '\\' && strlen(text) >= 4 && sscanf(text + 1, "%3o", &code) == 1;
    *out = escaped ? (char)code : *text;
    text += escaped ? 4 : 1;
  }
  *out = 0;
}

static bool next_mount(FILE *table, struct mount *mount) {
  if (fscanf(table, "%ld %*d %31s %4095s %4095s%*[^\n]", &mount->id, mount->device, mount->root,
             mount->point) != 4) {
    return false;
  }
  unescape(mount->root);
  unescape(mount->point);
  return true;
}

/** Replaces the leading folder `from` of `path` with `to`. */
static bool rebase(const char *path, const char *from, const char *to, char *result) {
  if (!is_within(from, path)) return false;
  const char *rest = path + (from[1] ? strlen(from) : 0);
  return snprintf(result, PATH_SIZE, "%s%s", to[1] || !rest[0] ? to : "", rest) < PATH_MAX;
}

static bool find_mount(const struct task *task, const char *reach, struct mount *mount) {
  char name[48], facts[512];
  int fd = open(reach, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0) return false;
  snprintf(name, sizeof name, "/proc/self/fdinfo/%d", fd);
  long id = read_text(AT_FDCWD, name, facts, sizeof facts) ? number_after(facts, "mnt_id:") : -1;
  close(fd);

  FILE *table = open_lines(task->proc, "mountinfo");
  if (!table) return false;
  bool found = false;
  while (!found && next_mount(table, mount)) found = mount->id == id;
  fclose(table);
  return found;
}

static bool names(const char *path, const struct stat *file) {
  struct stat found;
  return lstat(path, &found) == 0 && same_file(&found, file);
}

/** Translates an existing file's path in the thread's sandbox (`inside`) to the tracer's own path for it. */
static bool translate(const struct task *task, const char *reach, const char *inside, const struct stat *file,
                      char *outside) {
  char jail[PATH_MAX], on_device[PATH_SIZE];
  if (read_link(task->proc, "root", jail, sizeof jail) && rebase(inside, "/", jail, outside) &&
      names(outside, file)) {
    return true;
  }
  struct mount theirs, ours;
  if (!find_mount(task, reach, &theirs) || !rebase(inside, theirs.point, theirs.root, on_device))
    return false;
  FILE *table = open_lines(AT_FDCWD, "/proc/self/mountinfo");
  if (!table) return false;
  bool found = false;
  while (!found && next_mount(table, &ours)) {
    found = !strcmp(ours.device, theirs.device) && rebase(on_device, ours.root, ours.point, outside) &&
            names(outside, file);
  }
  fclose(table);
  return found;
}

void name_from_outside(const struct task *task, struct target *target) {
  const char *view = view_of(task);
  size_t prefix = view[0] && is_within(view, target->reach) ? strlen(view) : 0;
  strcpy(target->path, target->reach + prefix);
  if (!prefix) return;

  // A missing file is named after the nearest folder that exists.
  char existing[PATH_SIZE], outside[PATH_SIZE], *inside = existing + prefix;
  struct stat file;
  strcpy(existing, target->reach);
  while (lstat(existing, &file)) {
    if (!inside[1]) return;
    char *slash = strrchr(inside, '/');
    slash[slash == inside] = 0;
  }
  // A file that exists only inside, as on a private tmpfs, keeps the name that it has there.
  if (translate(task, existing, inside, &file, outside))
    rebase(target->reach + prefix, inside, outside, target->path);
}
