// While the recorder cuts a snapshot, changes to files wait. Holds are counted.
#pragma once
#include "paths.h"

void hold(struct strings *open_for_writing);
/** Holds from before the agent starts. Connections wait too, since a server could change files for it. */
void hold_from_start(void);
/** From now on, that hold covers only changes that could show in one of these folders. */
void narrow_start_hold(char **folders, size_t count);
void release_from_start(void);
void release(void);
/** `source` is the other path of a rename or link, or else the same one. */
bool change_is_held(const struct target *changed, const char *source);
bool connections_are_held(void);

// Tracks the top-level commands of a script or shell. Each is a turn, so the tracer holds by itself when one
// ends.
void note_start(const struct process *process);
void note_end(const struct process *process);
bool has_started_commands(void);
void hold_if_command_ended(void);
