/* A reduced /proc for a secret program. One that prints any file would otherwise print its code from /proc/self/mem. */
#include "isolate.h"

#define REAL "/proc/.real"

static const char *const OF_MACHINE[] = {"cpuinfo", "filesystems", "loadavg", "meminfo",
                                         "stat",    "sys",         "uptime",  "version"};
static const char *const OF_PROGRAM[] = {"self/cgroup", "self/cmdline", "self/fd",   "self/maps",
                                         "self/mounts", "self/stat",    "self/status"};

static void make_place(const char *name) {
  char source[64], target[64];
  struct stat facts;
  snprintf(source, sizeof source, REAL "/%s", name);
  snprintf(target, sizeof target, "/proc/%s", name);
  if (stat(source, &facts) == 0) make_mount_point(target, S_ISDIR(facts.st_mode));
}

/* Mounts one entry of the real /proc. An entry that this kernel lacks is ignored. */
static void show(const char *name) {
  char source[64], target[64];
  snprintf(source, sizeof source, REAL "/%s", name);
  snprintf(target, sizeof target, "/proc/%s", name);
  mount(source, target, NULL, MS_BIND | MS_REC, NULL);
}

void lay_out_proc(const char *own_path) {
  int real = syscall(NR_OPEN_TREE, AT_FDCWD, "/proc", CLONE_TREE | RECURSIVE | O_CLOEXEC);
  if (real < 0 || mount("tmpfs", "/proc", "tmpfs", 0, "mode=755") || mkdir(REAL, 0755) ||
      syscall(NR_MOVE_MOUNT, real, "", AT_FDCWD, REAL, FROM_DESCRIPTOR))
    fail("replacing /proc");
  close(real);
  for (size_t at = 0; at < COUNT(OF_PROGRAM); at++) make_place(OF_PROGRAM[at]);
  for (size_t at = 0; at < COUNT(OF_MACHINE); at++) {
    make_place(OF_MACHINE[at]);
    show(OF_MACHINE[at]);
  }
  if (symlink(own_path, "/proc/self/exe") || symlink("self/mounts", "/proc/mounts") ||
      mount(NULL, "/proc", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL))
    fail("replacing /proc");
}

void complete_proc(void) {
  for (size_t at = 0; at < COUNT(OF_PROGRAM); at++) show(OF_PROGRAM[at]);
  if (umount2(REAL, MNT_DETACH)) fail("hiding /proc");
}
