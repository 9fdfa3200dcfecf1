/*
 * sandbox hide VIEW -- COMMAND
 *
 * Becomes COMMAND, with the mounts laid over the machine as it is. Nothing else is blocked or limited.
 */
#include "sandbox.h"

#include <limits.h>
#include <sched.h>

void exec_hiding(const struct plan *plan) {
  char folder[PATH_MAX];
  if (!getcwd(folder, sizeof folder)) fail("finding the current folder");
  unshare_as_same_user(CLONE_NEWNS);
  build_view(plan);
  /* In a second user namespace the mounts are locked, so root can keep its power over files. */
  unshare_as_same_user(CLONE_NEWNS);
  if (chdir(folder)) fail(folder);
  execvp(plan->command[0], plan->command);
  fail(plan->command[0]);
}
