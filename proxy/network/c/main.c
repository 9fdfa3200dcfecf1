/*
 * The namespaces of offline mode.
 *
 *   network create [SOURCE TARGET]... -- COMMAND   runs COMMAND in new ones, with each SOURCE in place of its TARGET
 *   network enter PID COMMAND                      runs COMMAND in those of PID
 */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "network.h"

void fail(const char *what) {
  fprintf(stderr, "%s: %s\n", what, strerror(errno));
  _exit(2);
}

/* An ordinary user loses every capability at exec. The resolver needs this one for port 53. */
static void keep_low_ports(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct sets[2];
  if (syscall(SYS_capget, &header, sets)) fail("reading capabilities");
  sets[0].inheritable |= 1u << CAP_NET_BIND_SERVICE;
  if (syscall(SYS_capset, &header, sets) || prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_NET_BIND_SERVICE, 0, 0))
    fail("keeping the right to use low ports");
}

static char **create(char **words) {
  create_namespaces();
  configure_loopback();
  for (; words[0] && words[1] && strcmp(words[0], "--"); words += 2) {
    int failed = mount(words[0], words[1], NULL, MS_BIND, NULL);
    /* Ignore a target that is missing or that this user cannot reach. */
    if (failed && errno != ENOENT && errno != EACCES) fail(words[1]);
  }
  keep_low_ports();
  return words[0] ? words + 1 : words;
}

static char **enter(char **words) {
  /* Entering a mount namespace resets the working folder to the root, so restore it afterwards. */
  char *folder = getcwd(NULL, 0);
  if (!folder) fail("finding the current folder");
  enter_namespaces(words[0]);
  if (chdir(folder)) fail(folder);
  free(folder);
  return words + 1;
}

int main(int count, char **words) {
  char **command = NULL;
  if (count > 3 && !strcmp(words[1], "create")) command = create(words + 2);
  if (count > 3 && !strcmp(words[1], "enter")) command = enter(words + 2);
  if (!command || !command[0]) {
    fputs("usage: network create [SOURCE TARGET]... -- COMMAND | network enter PID COMMAND\n", stderr);
    return 2;
  }
  execvp(command[0], command);
  int missing = errno == ENOENT;
  fprintf(stderr, "proctor: %s: %s\n", command[0], strerror(errno));
  return missing ? 127 : 126;
}
