/*
 * Keeps a program and its callers apart: each side has namespaces, and a view of the files, of its own.
 *
 *   isolate secret ADDRESS FILE PATH VIEW -- COMMAND   serves FILE, which is taken into memory and deleted
 *   isolate serve ADDRESS PATH VIEW -- COMMAND         serves the program at PATH
 *   isolate enter VIEW -- COMMAND                      runs COMMAND in the view
 *
 * The first two start a server in the view, and then run COMMAND outside it. A copy of this program with an
 * address written into it is a stub, which has that server run the program for it.
 *
 * A caller, even root, cannot get at a secret program. Its file is only the stub. The server is in another
 * user namespace, which stops ptrace and /proc/PID/mem. The program has no capabilities and is not dumpable, so
 * it cannot be made to inspect itself. Loader variables such as LD_PRELOAD do not reach it, and it dumps no core.
 */
#include "isolate.h"

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

static volatile const char WRITTEN_ADDRESS[] = "proctor-room-................................";

void fail(const char *what) {
  fprintf(stderr, "proctor: %s: %s\n", what, strerror(errno));
  _exit(126);
}

static _Noreturn void refuse_usage(void) {
  fputs("This program is part of Proctor, which starts it for a rebuild task.\n", stderr);
  exit(2);
}

static char **command_after_view(char **words, struct view *view) {
  char **command = read_view(words, view);
  if (!command) refuse_usage();
  return command;
}

static int take_into_memory(const char *path) {
  int source = open(path, O_RDONLY | O_CLOEXEC), copy = memfd_create("executable", MFD_CLOEXEC);
  if (source < 0 || copy < 0 || unlink(path)) fail(path);
  for (ssize_t sent; (sent = sendfile(copy, source, NULL, 1 << 30));)
    if (sent < 0) fail(path);
  close(source);
  /* Make a binary execute-only, which stops inspection of its process. A script must stay readable. */
  char start[2];
  bool is_script = pread(copy, start, 2, 0) == 2 && !memcmp(start, "#!", 2);
  if (fchmod(copy, is_script ? 0555 : 0111) || (is_script && fcntl(copy, F_SETFD, 0))) fail(path);
  return copy;
}

static void enter(const struct view *view) {
  char folder[PATH_MAX];
  if (!getcwd(folder, sizeof folder)) fail("finding the current folder");
  unshare_as_same_user(CLONE_NEWNS);
  show_view(view, (struct mount_options){.is_rest_read_only = true});
  /*
   * Drop the capability to unmount. A nested namespace would regain it, but there the kernel locks the
   * mounts.
   */
  if (prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN)) fail("dropping a capability");
  if (chdir(folder)) fail(folder);
}

int main(int count, char **words) {
  char address[sizeof WRITTEN_ADDRESS];
  for (size_t at = 0; at < sizeof address; at++) address[at] = WRITTEN_ADDRESS[at];
  if (!strchr(address, '.')) run_stub(address, words);

  struct view view;
  char **command;
  if (count > 5 && !strcmp(words[1], "secret")) {
    command = command_after_view(words + 5, &view);
    struct program program = {.is_secret = true, .file = take_into_memory(words[3]), .path = words[4]};
    start_server(words[2], &program, &view);
    close(program.file);
  } else if (count > 4 && !strcmp(words[1], "serve")) {
    command = command_after_view(words + 4, &view);
    start_server(words[2], &(struct program){.file = -1, .path = words[3]}, &view);
  } else if (count > 2 && !strcmp(words[1], "enter")) {
    command = command_after_view(words + 2, &view);
    enter(&view);
  } else {
    refuse_usage();
  }
  execvp(command[0], command);
  fail(command[0]);
}
