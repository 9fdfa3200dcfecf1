// What each process has already been reported doing.
#pragma once
#include "paths.h"

/** Whether the process has read this file, by this name, since the file last changed. */
bool has_read(const struct task *task, const struct target *target);
/** Notes a read or a listing, and returns whether it is new. */
bool is_new_read(const struct task *task, const struct target *target);
/** Like `is_new_read`, for any other event, such as a DNS query, identified by `what`. */
bool is_first_time(const struct task *task, const char *what);
void note_change(const char *path);
void forget_repeats(void);

/**
 * Tracks the files that each process created. It may delete those despite a guard, as an atomic save does.
 */
void note_created(const struct task *task, const char *path);
bool has_created(const struct task *task, const char *path);
