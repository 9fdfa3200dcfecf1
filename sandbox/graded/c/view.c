#include "sandbox.h"

#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

static void create_devices(void) {
  static const char *const links[][2] = {
      {"/proc/self/fd", "/dev/fd"},       {"/proc/self/fd/0", "/dev/stdin"}, {"/proc/self/fd/1", "/dev/stdout"},
      {"/proc/self/fd/2", "/dev/stderr"}, {"pts/ptmx", "/dev/ptmx"},
  };
  for (size_t at = 0; at < sizeof links / sizeof *links; at++)
    if (symlink(links[at][0], links[at][1])) fail(links[at][1]);
  /* Errors are ignored, since grading works without pseudo-terminals. */
  mkdir("/dev/pts", 0755);
  mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "newinstance,ptmxmode=0666");
}

/* A sealed program finds everything else read-only, and a /dev of its own. */
void build_view(const struct plan *plan) {
  bool hid_folder[plan->view.count + 1];
  show_view(&plan->view, (struct mount_options){.restrictions = NO_SETUID | NO_DEVICES,
                                                .is_rest_read_only = plan->sealed,
                                                .scratch_bytes = 2 * plan->limits.memory_bytes,
                                                .hid_folder = hid_folder});
  if (plan->sealed) create_devices();
  for (int at = 0; at < plan->view.count; at++)
    if (hid_folder[at]) restrict_mount(target_of(&plan->view, at), READ_ONLY);
}

long long scratch_bytes(const struct plan *plan) {
  long long bytes = 0;
  struct statfs facts;
  for (int at = 0; at < plan->view.count; at++)
    if (is_kind(&plan->view, at, "scratch") && statfs(target_of(&plan->view, at), &facts) == 0)
      bytes += (long long)(facts.f_blocks - facts.f_bfree) * facts.f_bsize;
  return bytes;
}
