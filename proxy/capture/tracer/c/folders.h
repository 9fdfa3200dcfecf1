// What the tracer remembers of folders, to save asking the kernel at every call: each thread's working
// folder, the open folder that a thread is going through, and the folders whose paths hold no link.
#pragma once
#include "process.h"

/** Returns a descriptor that becomes readable when `forget_folders` is due. */
int folders_start(void);
/** Call before each of a thread's calls is decoded, with its first argument, which may be an open folder. */
void check_remembered_folders(struct task *task, int first_argument);
/** The thread's call may change a working folder, or where a path leads. */
void note_folder_change(struct task *task);
void forget_folders(void);

/**
 * The path of the folder that a descriptor or AT_FDCWD stands for. `copy` is set to the tracer's own
 * descriptor for it, which lasts until the next call, or to -1.
 */
bool read_folder(struct task *task, int fd, char *path, int *copy);
/** Asks the kernel whether that folder's path is no longer the first `length` bytes of `path`. */
bool has_moved(struct task *task, int fd, const char *path, size_t length);
/** Whether no folder above the last name of an absolute path is a link. */
bool is_free_of_links(const char *path);
