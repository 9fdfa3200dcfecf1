#include "writers.h"
#include "paths.h"
#include <dirent.h>

/**
 * How long to wait for a change to finish. A thread that is still busy after this is doing something else.
 */
#define PATIENCE_MS 50

static struct strings *found;

static void await_process(struct process *process) {
  for (struct task *task = process->tasks; task; task = task->next_in_process) {
    for (double age; (age = now() - task->changing_since) >= 0 && age < PATIENCE_MS && is_busy(task);)
      usleep(200);
    task->changing_since = 0;
  }
}

void await_changes_under_way(void) { each_process(await_process); }

static void add_if_regular(const struct target *target) {
  if (is_regular(target) && !target->nameless) strings_add(found, target->path);
}

static void list_descriptors(struct task *task) {
  int fd = openat(task->proc, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *descriptors = fd < 0 ? NULL : fdopendir(fd);
  if (!descriptors) return;
  for (struct dirent *entry; (entry = readdir(descriptors));) {
    struct stat link, file;
    struct target target;
    // The link's own mode tells how the file was opened.
    if (fstatat(fd, entry->d_name, &link, AT_SYMLINK_NOFOLLOW) || !(link.st_mode & S_IWUSR)) continue;
    if (fstatat(fd, entry->d_name, &file, 0) || !S_ISREG(file.st_mode)) continue;
    if (resolve_descriptor(task, atoi(entry->d_name), &target)) add_if_regular(&target);
  }
  closedir(descriptors);
}

static void list_mappings(struct task *task) {
  FILE *maps = open_lines(task->proc, "maps");
  if (!maps) return;
  for (char line[PATH_MAX + 128]; fgets(line, sizeof line, maps);) {
    unsigned long start, end;
    char mode[5], link[64], path[PATH_MAX];
    struct stat mapping;
    struct target target;
    if (!strstr(line, "s ") || sscanf(line, "%lx-%lx %4s", &start, &end, mode) != 3 || mode[3] != 's')
      continue;
    // A shared mapping of a file that was opened for writing can be made writable at any time.
    snprintf(link, sizeof link, "map_files/%lx-%lx", start, end);
    if (fstatat(task->proc, link, &mapping, AT_SYMLINK_NOFOLLOW) || !(mapping.st_mode & S_IWUSR)) continue;
    if (read_link(task->proc, link, path, sizeof path) && resolve(task, AT_FDCWD, path, 0, &target)) {
      add_if_regular(&target);
    }
  }
  fclose(maps);
}

static void list_process(struct process *process) {
  if (!process->tasks || process->end_reported) return;
  list_descriptors(process->tasks);
  list_mappings(process->tasks);
}

void list_open_for_writing(struct strings *paths) {
  found = paths;
  each_process(list_process);
}
