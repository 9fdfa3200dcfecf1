#include "family.h"
#include <dirent.h>
#include <sys/wait.h>

/** The slow way, for kernels built without /proc/PID/task/TID/children. */
static void scan_for_children(pid_t parent, void (*visit)(pid_t child)) {
  DIR *all = opendir("/proc");
  if (!all) return;
  for (struct dirent *entry; (entry = readdir(all));) {
    char name[32], status[512];
    pid_t pid = atoi(entry->d_name);
    snprintf(name, sizeof name, "%d/status", pid);
    if (pid && read_text(dirfd(all), name, status, sizeof status) &&
        number_after(status, "\nPPid:") == parent) {
      visit(pid);
    }
  }
  closedir(all);
}

static void list_children(pid_t parent, void (*visit)(pid_t child)) {
  char name[48];
  snprintf(name, sizeof name, "/proc/%d/task", parent);
  DIR *threads = opendir(name);
  if (!threads) return;
  for (struct dirent *entry; (entry = readdir(threads));) {
    if (entry->d_name[0] == '.') continue;
    snprintf(name, sizeof name, "%d/children", atoi(entry->d_name));
    FILE *children = open_lines(dirfd(threads), name);
    if (!children) continue;
    for (pid_t child; fscanf(children, "%d", &child) == 1;) visit(child);
    fclose(children);
  }
  closedir(threads);
}

void each_thread(pid_t pid, void (*visit)(pid_t tid)) {
  char name[32];
  snprintf(name, sizeof name, "/proc/%d/task", pid);
  DIR *threads = opendir(name);
  if (!threads) return;
  for (struct dirent *entry; (entry = readdir(threads));) {
    if (entry->d_name[0] != '.') visit(atoi(entry->d_name));
  }
  closedir(threads);
}

void each_child(pid_t parent, void (*visit)(pid_t child)) {
  static void (*method)(pid_t, void (*)(pid_t));
  if (!method) method = access("/proc/thread-self/children", R_OK) == 0 ? list_children : scan_for_children;
  method(parent, visit);
}

bool is_descendant(pid_t id) {
  while (id > 0) {
    char name[32], status[512];
    snprintf(name, sizeof name, "/proc/%d/status", id);
    id = read_text(AT_FDCWD, name, status, sizeof status) ? number_after(status, "\nPPid:") : 0;
    if (id == getpid()) return true;
  }
  return false;
}

static void kill_branch(pid_t pid) {
  kill(pid, SIGSTOP); // So that it cannot react to the death of its children.
  each_child(pid, kill_branch);
  kill(pid, SIGKILL);
}

void kill_descendants(void) { each_child(getpid(), kill_branch); }

void end_descendants(void) {
  do {
    kill_descendants();
    while (waitpid(-1, NULL, __WALL | WNOHANG) > 0) continue;
  } while (waitpid(-1, NULL, __WALL) > 0);
}
