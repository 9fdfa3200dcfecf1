/*
 * Mounts that are laid over the machine's files, for both sandboxes. Each is three words, KIND SOURCE TARGET:
 *
 *   write     SOURCE as it is outside
 *   read      the same, read-only
 *   device    the same, read-only and usable as a device
 *   hide      an empty folder, or /dev/null in place of a file
 *   scratch   an empty folder in memory, of a limited size
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Older C libraries lack these. */
enum { NR_OPEN_TREE = 428, NR_MOVE_MOUNT = 429, NR_MOUNT_SETATTR = 442 };
enum { CLONE_TREE = 1, FROM_DESCRIPTOR = 4, RECURSIVE = 0x8000 };
enum { READ_ONLY = 1, NO_SETUID = 2, NO_DEVICES = 4 };

/* A list of mounts, with outer folders first. */
struct view {
  char **words;
  int count;
};

struct mount_options {
  /* Flags that every mount gets. */
  uint64_t restrictions;
  bool is_rest_read_only;
  long long scratch_bytes;
  /* Optional output: for each mount, whether it hid a folder. */
  bool *hid_folder;
};

/* Reads the mounts before "--". Returns the command after it, or NULL if there is none. */
char **read_view(char **words, struct view *view);
bool is_kind(const struct view *view, int at, const char *kind);
const char *target_of(const struct view *view, int at);

void show_view(const struct view *view, struct mount_options options);
void restrict_mount(const char *path, uint64_t restrictions);
/* Inside a hidden folder, the path to a mount has to be made again. */
void make_mount_point(const char *path, bool is_folder);
