// Threads that see the file system differently from the tracer, through chroot or a mount namespace.
#pragma once
#include "paths.h"

/** From now on, each thread's view has to be checked. */
void views_may_differ(void);
/** Updates `task->is_sandboxed`. Returns whether paths read from links in /proc can be used untranslated. */
bool check_view(struct task *task);
/** Whether two names, each followed to its end, lie on one mount. */
bool share_mount(int folder, const char *name, const char *other);
bool shares_our_mounts(const struct task *task);
/** A prefix that leads into the thread's root; empty if it is ours. Valid until the next call. */
const char *view_of(const struct task *task);
/** Sets `target->path` from `target->reach`. */
void name_from_outside(const struct task *task, struct target *target);
