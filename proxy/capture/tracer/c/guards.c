#include "guards.h"
#include "aliases.h"
#include "glob.h"
#include "seals.h"
#include "tamper.h"
#include "worktrees.h"
#include <fnmatch.h>
#include <ftw.h>

static const char *const ACTIONS[] = {"read", "write", "delete", "exec", "connect"};
static const struct guard SEAL = {.id = "proctor-sealed", .text = "Proctor's record is closed to the agent."};

static struct guard *guards;
static size_t guard_count;

void add_guard(char **words, size_t count) {
  if (count < 3) return;
  struct guard guard = {.id = copy_text(words[1]), .text = copy_text(words[2])};
  while (guard.action < ACTION_CONNECT && strcmp(ACTIONS[guard.action], words[0])) guard.action++;
  for (size_t i = 3; i < count; i++) {
    if (words[i][0]) strings_add(words[i][0] == '-' ? &guard.exceptions : &guard.patterns, words[i] + 1);
  }
  guards = resize(guards, (guard_count + 1) * sizeof *guards);
  guards[guard_count++] = guard;
}

bool has_rules(void) { return guard_count > 0; }

bool has_rules_on(enum action action) {
  for (size_t i = 0; i < guard_count; i++) {
    if (guards[i].action == action) return true;
  }
  return false;
}

const struct guard *guard_number(int number) {
  return number >= 1 && (size_t)number <= guard_count ? &guards[number - 1] : NULL;
}

const struct guard *seal_on(const char *path) { return is_sealed(path) ? &SEAL : NULL; }

static bool any_matches(const struct strings *patterns, bool (*matches)(const char *, const char *),
                        const char *text) {
  for (size_t i = 0; i < patterns->count; i++) {
    if (matches(patterns->items[i], text)) return true;
  }
  return false;
}

const struct guard *guard_on_path(enum action action, const char *path) {
  if (seal_on(path) || reaches_into_proctor(path, action != ACTION_READ)) return &SEAL;
  char buffer[2 * PATH_SIZE];
  if (!has_rules_on(action) || !(path = in_workspace(path, buffer, sizeof buffer))) return NULL;
  for (const struct guard *guard = guards; guard_count && guard < guards + guard_count; guard++) {
    if (guard->action != action || !any_matches(&guard->patterns, glob_matches, path)) continue;
    if (!any_matches(&guard->exceptions, glob_matches, path)) return guard;
  }
  return NULL;
}

const struct guard *guard_on_file(enum action action, const struct target *target) {
  const struct guard *guard = guard_on_path(action, target->path);
  const char *first_name = guard ? NULL : first_name_of(target);
  return first_name ? guard_on_path(action, first_name) : guard;
}

static const struct guard *guard_on_names(const char *from, const char *to, bool is_own_file) {
  const struct guard *guard = is_own_file ? seal_on(from) : guard_on_path(ACTION_DELETE, from);
  if (!guard) guard = guard_on_path(ACTION_WRITE, to);
  // Refuse to move a file that may not be read to a name under which it could be.
  if (!guard && !is_own_file && !guard_on_path(ACTION_READ, to)) guard = guard_on_path(ACTION_READ, from);
  return guard;
}

/** nftw(3) passes no context to its visitor. */
static struct {
  const struct target *from, *to;
  const struct guard *guard;
} move;

static int check_entry(const char *reach, const struct stat *file, int type, struct FTW *place) {
  (void)file, (void)type, (void)place;
  char from[2 * PATH_SIZE], to[2 * PATH_SIZE];
  const char *inside = reach + strlen(move.from->reach);
  snprintf(from, sizeof from, "%s%s", move.from->path, inside);
  snprintf(to, sizeof to, "%s%s", move.to->path, inside);
  return (move.guard = guard_on_names(from, to, false)) != NULL;
}

const struct guard *guard_on_move(const struct target *from, const struct target *to, bool is_own_file) {
  if (holds_sealed(from->path)) return &SEAL;
  move.from = from;
  move.to = to;
  move.guard = guard_on_names(from->path, to->path, is_own_file && !is_directory(from));
  if (!move.guard && has_rules() && is_directory(from)) nftw(from->reach, check_entry, 16, FTW_PHYS);
  return move.guard;
}

/** A Unix socket is matched only by a pattern that is a path. */
static bool host_matches(const char *pattern, const char *host) {
  if (host[0] == '/' || host[0] == '@') return pattern[0] == '/' && fnmatch(pattern, host, 0) == 0;
  return fnmatch(pattern, host, FNM_CASEFOLD) == 0;
}

static bool names_endpoint(const struct strings *patterns, const char *name, int port) {
  if (!name) return false;
  char with_port[PATH_SIZE];
  snprintf(with_port, sizeof with_port, strchr(name, ':') ? "[%s]:%d" : "%s:%d", name, port);
  return any_matches(patterns, host_matches, name) ||
         (port >= 0 && any_matches(patterns, host_matches, with_port));
}

const struct guard *guard_on_connection(const char *address, const char *host, int port) {
  if (seal_on(address)) return &SEAL;
  bool is_loopback =
      !strcmp(address, "::1") || (starts_with(address, "127.") && !address[strspn(address, "0123456789.")]);
  const char *names[] = {address, host, is_loopback ? "localhost" : NULL};
  for (const struct guard *guard = guards; guard_count && guard < guards + guard_count; guard++) {
    for (size_t i = 0; guard->action == ACTION_CONNECT && i < COUNT(names); i++) {
      if (names_endpoint(&guard->patterns, names[i], port)) return guard;
    }
  }
  return NULL;
}
