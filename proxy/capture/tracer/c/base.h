// Small tools that every part of the tracer uses.
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Calls that older C libraries do not name. Their numbers are the same on every architecture.
#define NR_PIDFD_SEND_SIGNAL 424
#define NR_IO_URING_SETUP 425
#define NR_OPEN_TREE 428
#define NR_MOVE_MOUNT 429
#define NR_FSOPEN 430
#define NR_PIDFD_OPEN 434
#define NR_CLOSE_RANGE 436
#define NR_OPENAT2 437
#define NR_PIDFD_GETFD 438
#define NR_FCHMODAT2 452

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/** Prints what failed, with errno, and exits. The watchdog then ends the tree. */
_Noreturn void die(const char *what);
void *resize(void *memory, size_t size);
char *copy_text(const char *text);
/** Milliseconds since the Unix epoch. */
double now(void);
/** A descriptor that becomes readable when the delay given to `set_timer`, under a second, has passed. */
int create_timer(void);
void set_timer(int timer, long delay_ms);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
const char *base_name(const char *path);
/** Whether `path` is `folder` or lies under it. */
bool is_within(const char *folder, const char *path);
bool same_file(const struct stat *a, const struct stat *b);

/** Reads up to `size - 1` bytes as text. */
bool read_text(int folder, const char *name, char *text, size_t size);
bool read_link(int folder, const char *name, char *text, size_t size);
FILE *open_lines(int folder, const char *name);
/** The number after `label` in a file such as /proc/PID/status, or -1. */
long number_after(const char *text, const char *label);

/** A growing list of strings, which it owns. */
struct strings {
  char **items;
  size_t count;
};
void strings_add(struct strings *list, const char *text);
void strings_clear(struct strings *list);
