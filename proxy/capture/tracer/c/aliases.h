// Hard links that the tree has made, through which a file is reached under another name.
#pragma once
#include "paths.h"

void note_hard_link(const struct target *original);
/** The path that the target was hard-linked from, if that is another path and still names the same file. */
const char *first_name_of(const struct target *target);
