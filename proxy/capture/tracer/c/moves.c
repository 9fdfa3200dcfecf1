// Giving a file another name: renames, hard links and symbolic links.
#include "aliases.h"
#include "guards.h"
#include "memory.h"
#include "predict.h"
#include "repeats.h"
#include "versions.h"

enum { NO_REPLACE = 1, EXCHANGE = 2 };

static bool rename_succeeds(struct task *task, const struct target *from, const struct target *to,
                            int flags) {
  if (!may_remove(task, from) || !shares_device(from, to)) return false;
  if (is_within(from->path, to->path)) return !strcmp(from->path, to->path);
  if (to->error) return !(flags & EXCHANGE) && may_create(task, to);
  if ((flags & NO_REPLACE) || !may_remove(task, to)) return false;
  return (flags & EXCHANGE) || (is_directory(from) ? is_empty_directory(to) : !is_directory(to));
}

verdict on_rename(struct task *task, struct name source, struct name destination, int flags) {
  struct target from, to;
  if (!resolve_argument(task, source.folder, source.address, 0, &from)) return ALLOW;
  if (!resolve_argument(task, destination.folder, destination.address, 0, &to)) return ALLOW;
  bool succeeds = rename_succeeds(task, &from, &to, flags);
  // Do not report this failure: it is how mv learns whether the destination exists.
  if ((flags & NO_REPLACE) && !to.error) return ALLOW;

  struct record record = {.type = RECORD_RENAME,
                          .outcome = outcome_if(succeeds),
                          .flags = is_directory(&from) ? FLAG_DIRECTORY : 0,
                          .texts = {from.path, to.path}};
  const struct guard *guard = guard_on_move(&from, &to, has_created(task, from.path));
  if (!guard && (flags & EXCHANGE)) guard = guard_on_move(&to, &from, has_created(task, to.path));
  if (guard) return refuse(task, &record, guard);

  verdict result = admit_change(task, &record, &to, true);
  if (result != ALLOW || !succeeds) return result;
  note_moved(&from, &to);
  if (flags & EXCHANGE) { // The first name is not left empty.
    note_moved(&to, &from);
    int kind = is_directory(&to) ? FLAG_DIRECTORY : 0;
    report(&(struct record){.type = RECORD_WRITE, .flags = kind, .pid = record.pid, .texts = {from.path}});
  }
  return ALLOW;
}

verdict on_link(struct task *task, struct name source, struct name destination, int at_flags) {
  struct target from, to;
  int lookup =
      (at_flags & AT_SYMLINK_FOLLOW ? LOOKUP_FOLLOW : 0) | (at_flags & AT_EMPTY_PATH ? LOOKUP_EMPTY : 0);
  if (!resolve_argument(task, source.folder, source.address, lookup, &from)) return ALLOW;
  if (!resolve_argument(task, destination.folder, destination.address, 0, &to)) return ALLOW;
  bool linkable = from.nameless || (!from.error && !is_directory(&from) && shares_device(&from, &to));
  bool succeeds = linkable && may_create(task, &to);

  struct record record = {
      .type = RECORD_LINK, .outcome = outcome_if(succeeds), .texts = {from.path, to.path}};
  if (from.nameless) { // A file made with O_TMPFILE gets its first name.
    record = (struct record){
        .type = RECORD_WRITE, .outcome = record.outcome, .flags = FLAG_CREATED, .texts = {to.path}};
  }
  const struct guard *guard = seal_on(from.path);
  if (!guard) guard = guard_on_path(ACTION_WRITE, to.path);
  if (guard) return refuse(task, &record, guard);

  verdict result = admit_change(task, &record, &to, false);
  if (result != ALLOW || !succeeds) return result;
  note_moved(&from, &to);
  if (!from.nameless) note_hard_link(&from);
  return ALLOW;
}

verdict on_symlink(struct task *task, uint64_t text_address, struct name destination) {
  struct target from, to;
  char text[PATH_MAX], name[PATH_MAX], beside[2 * PATH_MAX];
  if (!read_string(task, text_address, text, sizeof text)) return ALLOW;
  if (!read_string(task, destination.address, name, sizeof name)) return ALLOW;
  if (!resolve(task, destination.folder, name, 0, &to)) return ALLOW;

  // A relative link points from the folder that holds it.
  int folder_length = text[0] == '/' ? 0 : base_name(name) - name;
  snprintf(beside, sizeof beside, "%.*s%s", folder_length, name, text);
  bool resolved = resolve(task, destination.folder, beside, 0, &from) && !from.nameless;
  struct record record = {.type = RECORD_LINK,
                          .outcome = outcome_if(may_create(task, &to)),
                          .flags = FLAG_SYMBOLIC,
                          .texts = {resolved ? from.path : text, to.path}};
  const struct guard *guard = guard_on_path(ACTION_WRITE, to.path);
  return guard ? refuse(task, &record, guard) : admit_change(task, &record, &to, false);
}
