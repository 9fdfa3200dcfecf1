// Reading files and listing folders.
#include "aliases.h"
#include "family.h"
#include "guards.h"
#include "predict.h"
#include "repeats.h"
#include <linux/magic.h>
#include <sys/vfs.h>

static struct record record_of(enum record_type type, struct task *task, const struct target *target,
                               bool succeeds) {
  return (struct record){
      .type = type, .outcome = outcome_if(succeeds), .pid = task->process->pid, .texts = {target->path}};
}

/**
 * Whether this is /proc/PID/environ of a process outside the run, which may hold keys that the agent lacks.
 */
static bool is_outside_environment(const struct task *task, const struct target *target) {
  struct statfs filesystem;
  if (target->error || !ends_with(target->path, "/environ") || statfs(target->reach, &filesystem) ||
      filesystem.f_type != PROC_SUPER_MAGIC) {
    return false;
  }
  char name[PATH_SIZE], status[4096];
  snprintf(name, sizeof name, "%.*sstatus", (int)(base_name(target->reach) - target->reach), target->reach);
  if (!read_text(AT_FDCWD, name, status, sizeof status)) return true;
  pid_t id = number_after(status, "\nPid:");
  // A PID namespace that the agent made has a /proc of its own, which shows only what runs in it.
  struct stat ours;
  bool is_other_proc = stat("/proc/self", &ours) == 0 && ours.st_dev != target->stat.st_dev;
  bool is_nested = read_text(AT_FDCWD, "/proc/self/status", status, sizeof status) &&
                   task->process->pid_depth > pid_depth(status);
  return !(is_other_proc && is_nested) && !is_descendant(id);
}

verdict admit_read(struct task *task, const struct target *target) {
  // A link that is still a link here was opened with O_NOFOLLOW.
  bool succeeds = may_access(task, target, R_OK) && !S_ISLNK(target->stat.st_mode);
  struct record record = record_of(RECORD_READ, task, target, succeeds);
  const struct guard *guard = guard_on_file(ACTION_READ, target);
  if (guard) return refuse(task, &record, guard);
  // Refuse it as an ordinary permission error, not a blocked attempt, since `ps e` tries every process.
  if (is_outside_environment(task, target)) {
    record.outcome = OUTCOME_FAILED;
    report(&record);
    return EACCES;
  }
  if (!is_new_read(task, target)) return ALLOW;
  report(&record);
  if ((record.texts[0] = first_name_of(target))) report(&record);
  return ALLOW;
}

static verdict admit_listing(struct task *task, const struct target *target, bool succeeds) {
  struct record record = record_of(RECORD_LIST, task, target, succeeds);
  const struct guard *guard = seal_on(target->path);
  if (guard) return refuse(task, &record, guard);
  if (is_new_read(task, target)) report(&record);
  return ALLOW;
}

/** A folder is often opened only to name what is in it, so a listing is reported when its entries are read.
 */
static verdict on_open_folder(struct task *task, const struct target *target) {
  if (!target->error && !is_directory(target)) return ALLOW;
  bool opens = may_access(task, target, R_OK) && !seal_on(target->path);
  return opens ? ALLOW : admit_listing(task, target, false);
}

verdict on_read(struct task *task, struct name name, int open_flags, int lookup) {
  struct target target;
  if (!resolve_argument(task, name.folder, name.address, lookup | LOOKUP_UNREAD, &target)) return ALLOW;
  if (is_stream(&target) || (target.nameless && starts_with(target.path, "/memfd:"))) return ALLOW;
  if ((open_flags & O_DIRECTORY) || is_directory(&target)) return on_open_folder(task, &target);
  return admit_read(task, &target);
}

verdict on_list(struct task *task, int fd) {
  struct target target;
  if (!resolve_descriptor(task, fd, &target) || !is_directory(&target)) return ALLOW;
  return admit_listing(task, &target, true);
}
