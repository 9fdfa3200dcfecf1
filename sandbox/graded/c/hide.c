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
  /* A second user namespace locks the mounts, so root cannot undo them and need not lose its capabilities. */
  unshare_as_same_user(CLONE_NEWNS);
  if (chdir(folder)) fail(folder);
  execvp(plan->command[0], plan->command);
  fail(plan->command[0]);
}
