#include "base.h"
#include <sys/timerfd.h>
#include <time.h>

void die(const char *what) {
  dprintf(STDERR_FILENO, "proctor: the tracer could not %s: %s\n", what, strerror(errno));
  _exit(125);
}

void *resize(void *memory, size_t size) {
  void *resized = realloc(memory, size);
  if (!resized) die("allocate memory");
  return resized;
}

char *copy_text(const char *text) { return strcpy(resize(NULL, strlen(text) + 1), text); }

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int create_timer(void) {
  int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
  if (timer < 0) die("create a timer");
  return timer;
}

void set_timer(int timer, long delay_ms) {
  timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = delay_ms * 1000 * 1000}, NULL);
}

bool starts_with(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), tail = strlen(suffix);
  return length >= tail && !strcmp(text + length - tail, suffix);
}

const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool is_within(const char *folder, const char *path) {
  size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
  return !strncmp(folder, path, length) && (path[length] == '/' || !path[length]);
}

bool same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool read_text(int folder, const char *name, char *text, size_t size) {
  int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return false;
  ssize_t length = read(fd, text, size - 1);
  close(fd);
  if (length >= 0) text[length] = 0;
  return length >= 0;
}

bool read_link(int folder, const char *name, char *text, size_t size) {
  ssize_t length = readlinkat(folder, name, text, size - 1);
  if (length >= 0) text[length] = 0;
  return length >= 0;
}

FILE *open_lines(int folder, const char *name) {
  int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
  return fd < 0 ? NULL : fdopen(fd, "r");
}

long number_after(const char *text, const char *label) {
  const char *found = strstr(text, label);
  return found ? strtol(found + strlen(label), NULL, 10) : -1;
}

void strings_add(struct strings *list, const char *text) {
  bool full = (list->count & (list->count - 1)) == 0; // The capacity is the next power of two.
  if (full) list->items = resize(list->items, (list->count ? list->count * 2 : 1) * sizeof(char *));
  list->items[list->count++] = copy_text(text);
}

void strings_clear(struct strings *list) {
  for (size_t i = 0; i < list->count; i++) free(list->items[i]);
  free(list->items);
  *list = (struct strings){0};
}
