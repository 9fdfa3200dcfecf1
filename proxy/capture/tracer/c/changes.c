// Writing, creating, deleting and changing the mode of files.
#include "aliases.h"
#include "guards.h"
#include "holds.h"
#include "memory.h"
#include "predict.h"
#include "relays.h"
#include "repeats.h"
#include "versions.h"
#include "worktrees.h"

verdict admit_change(struct task *task, struct record *record, const struct target *changed, bool replaces) {
  record->pid = task->process->pid;
  if (record->outcome == OUTCOME_FAILED) {
    record->flags &= ~FLAG_CREATED;
    report(record);
    return ALLOW;
  }
  if (change_is_held(changed, record->texts[0])) return DEFER;
  if (replaces) keep_version(task, changed);
  if (record->flags & FLAG_CREATED) note_created(task, changed->path);
  note_change(changed->path);
  note_worktree_change(record);
  task->changing_since = now();
  report(record);
  return ALLOW;
}

static verdict admit_write(struct task *task, const struct target *target, bool succeeds, int flags,
                           bool replaces) {
  struct record record = {
      .type = RECORD_WRITE, .outcome = outcome_if(succeeds), .flags = flags, .texts = {target->path}};
  const struct guard *guard = guard_on_file(ACTION_WRITE, target);
  if (guard) return refuse(task, &record, guard);
  verdict result = admit_change(task, &record, target, replaces);
  if (result != ALLOW || !succeeds) return result;
  note_written(target->path);
  note_server_write(task->process, target->path);
  if ((record.texts[0] = first_name_of(target))) report(&record);
  return ALLOW;
}

static bool open_succeeds(struct task *task, const struct target *target, int flags) {
  if (target->error) return (flags & O_CREAT) && may_create(task, target);
  if (((flags & O_CREAT) && (flags & O_EXCL)) || is_directory(target) || S_ISLNK(target->stat.st_mode))
    return false;
  return may_access(task, target, (flags & O_ACCMODE) == O_WRONLY ? W_OK : R_OK | W_OK);
}

verdict on_open(struct task *task, struct name name, int flags, int lookup) {
  if ((flags & O_PATH) || (flags & O_TMPFILE) == O_TMPFILE) return ALLOW;
  bool exclusive = (flags & O_CREAT) && (flags & O_EXCL);
  bool alters = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
  if (!(flags & O_NOFOLLOW) && !exclusive) lookup |= LOOKUP_FOLLOW;
  if (!alters && !(flags & O_CREAT)) return on_read(task, name, flags, lookup);

  struct target target;
  if (!resolve_argument(task, name.folder, name.address, lookup, &target)) return ALLOW;
  if (is_stream(&target) || target.nameless) return ALLOW;
  if (!alters && !target.error) return exclusive ? ALLOW : admit_read(task, &target);

  bool succeeds = open_succeeds(task, &target, flags);
  // Defer before reporting the read below, or the retry would report it a second time.
  if (succeeds && change_is_held(&target, target.path)) return DEFER;
  if (succeeds && !target.error && (flags & O_ACCMODE) == O_RDWR && !(flags & O_TRUNC)) {
    verdict reading = admit_read(task, &target);
    if (reading != ALLOW) return reading;
  }
  bool replaces = (flags & O_TRUNC) || !(flags & O_APPEND);
  return admit_write(task, &target, succeeds, target.error ? FLAG_CREATED : 0, replaces);
}

verdict on_open_how(struct task *task, struct name name, uint64_t address) {
  enum { IN_ROOT = 0x10 };
  struct {
    uint64_t flags, mode, resolve;
  } how;
  if (!read_memory(task, address, &how, sizeof how)) return ALLOW;
  return on_open(task, name, how.flags, how.resolve & IN_ROOT ? LOOKUP_IN_ROOT : 0);
}

verdict on_create(struct task *task, struct name name, bool directory) {
  struct target target;
  if (!resolve_argument(task, name.folder, name.address, 0, &target)) return ALLOW;
  if (directory && !target.error) return ALLOW; // `mkdir -p` tries every ancestor.
  // A guarded folder that exists outside a sandbox can be made only in the sandbox's own mounts, as a mount point.
  if (directory && task->is_sandboxed && guard_on_file(ACTION_WRITE, &target) && access(target.path, F_OK) == 0)
    return ALLOW;
  return admit_write(task, &target, may_create(task, &target),
                     FLAG_CREATED | (directory ? FLAG_DIRECTORY : 0), false);
}

verdict on_truncate(struct task *task, struct name name, off_t length) {
  struct target target;
  if (!resolve_argument(task, name.folder, name.address, LOOKUP_FOLLOW, &target) || target.nameless)
    return ALLOW;
  bool succeeds = is_regular(&target) && may_access(task, &target, W_OK);
  return admit_write(task, &target, succeeds, 0, succeeds && length < target.stat.st_size);
}

verdict on_truncate_descriptor(struct task *task, int fd, off_t length) {
  struct target target;
  // The open was already reported as a write, so only shrinking matters, as it loses contents. Check the size
  // before the slower name lookup, because pytest truncates its empty capture files six times a test.
  if (stat_descriptor(task, fd, &target.stat) && length >= target.stat.st_size) return ALLOW;
  if (!resolve_descriptor(task, fd, &target) || target.nameless || !is_regular(&target)) return ALLOW;
  return length < target.stat.st_size ? admit_write(task, &target, true, 0, true) : ALLOW;
}

verdict on_delete(struct task *task, struct name name, bool directory) {
  struct target target;
  if (!resolve_argument(task, name.folder, name.address, 0, &target) || target.nameless) return ALLOW;
  bool fits = directory ? is_empty_directory(&target) : !is_directory(&target);
  struct record record = {.type = RECORD_DELETE,
                          .outcome = outcome_if(fits && may_remove(task, &target)),
                          .flags = is_directory(&target) ? FLAG_DIRECTORY : 0,
                          .texts = {target.path}};
  const struct guard *guard =
      has_created(task, target.path) ? NULL : guard_on_path(ACTION_DELETE, target.path);
  return guard ? refuse(task, &record, guard) : admit_change(task, &record, &target, true);
}

static verdict admit_chmod(struct task *task, const struct target *target, int mode) {
  if (target->nameless) return ALLOW;
  struct record record = {.type = RECORD_CHMOD,
                          .outcome = outcome_if(owns(task, target)),
                          .number = mode & 07777,
                          .texts = {target->path}};
  const struct guard *guard = seal_on(target->path);
  return guard ? refuse(task, &record, guard) : admit_change(task, &record, target, false);
}

verdict on_chmod(struct task *task, struct name name, int mode, int at_flags) {
  struct target target;
  bool found = resolve_argument(task, name.folder, name.address, lookup_for(at_flags), &target);
  return found ? admit_chmod(task, &target, mode) : ALLOW;
}

verdict on_chmod_descriptor(struct task *task, int fd, int mode) {
  struct target target;
  return resolve_descriptor(task, fd, &target) ? admit_chmod(task, &target, mode) : ALLOW;
}
