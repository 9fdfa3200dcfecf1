#include "glob.h"
#include <fnmatch.h>

#ifndef FNM_EXTMATCH
#define FNM_EXTMATCH 0
#endif

/** Copies the next component, and returns what follows it. */
static const char *take_component(const char *text, char *component, size_t size) {
  size_t length = strcspn(text, "/");
  snprintf(component, size, "%.*s", (int)length, text);
  return text + length + strspn(text + length, "/");
}

static bool is_ascii(const char *text) {
  while (*text && !(*text & 0x80)) text++;
  return !*text;
}

/** Reduces each UTF-8 character to one byte, so that `?` matches a whole character. */
static void shorten_characters(char *name) {
  char *out = name;
  for (; *name; name++) {
    if ((*name & 0xc0) != 0x80) *out++ = *name;
  }
  *out = 0;
}

static bool matches_from(const char *glob, const char *path) {
  char pattern[1024], name[NAME_MAX + 1];
  while (*glob) {
    glob = take_component(glob, pattern, sizeof pattern);
    if (!strcmp(pattern, "**")) {
      while (!matches_from(glob, path)) {
        if (!*path) return false;
        path = take_component(path, name, sizeof name);
      }
      return true;
    }
    if (!*path) return false;
    path = take_component(path, name, sizeof name);
    if (is_ascii(pattern)) shorten_characters(name);
    // A name such as [id].tsx also matches itself.
    if (strcmp(pattern, name) && fnmatch(pattern, name, FNM_EXTMATCH)) return false;
  }
  return !*path;
}

bool glob_matches(const char *glob, const char *path) {
  size_t literal = strcspn(glob, "*?[\\(!@+");
  while (literal && glob[--literal] != '/') continue;
  if (strncmp(glob, path, literal) || (literal && path[literal] && path[literal] != '/')) return false;
  glob += literal;
  path += literal;
  return matches_from(glob + strspn(glob, "/"), path + strspn(path, "/"));
}
