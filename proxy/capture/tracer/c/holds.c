#include "holds.h"
#include "agent.h"
#include "family.h"
#include "gate.h"
#include "repeats.h"
#include "settings.h"
#include "versions.h"
#include "writers.h"

static int holds;
static bool is_starting, command_ended;
static pid_t last_announced;
/** The folders that the start-up hold covers. With none, it covers everything. */
static struct strings held_folders;

void hold(struct strings *open_for_writing) {
  holds++;
  await_changes_under_way();
  list_open_for_writing(open_for_writing);
  forget_repeats();
  forget_written();
  for (size_t i = 0; i < open_for_writing->count; i++) note_written(open_for_writing->items[i]);
}

void release(void) {
  if (holds > 0 && --holds == 0) readmit();
}

void hold_from_start(void) { is_starting = true; }

void narrow_start_hold(char **folders, size_t count) {
  for (size_t i = 0; i < count; i++) strings_add(&held_folders, folders[i]);
  readmit();
}

void release_from_start(void) {
  is_starting = false;
  readmit();
}

/** Holds end with the run, so that leftover processes go on, but not while the tree is being killed. */
static bool holds_apply(void) { return is_reporting() || is_killing_tree(); }

bool connections_are_held(void) { return is_starting && holds_apply(); }

static bool meets_held_folder(const char *path) {
  for (size_t i = 0; i < held_folders.count; i++) {
    if (is_within(held_folders.items[i], path) || is_within(path, held_folders.items[i])) return true;
  }
  return !held_folders.count;
}

bool change_is_held(const struct target *changed, const char *source) {
  if (!holds_apply() || (!holds && !is_starting)) return false;
  bool has_other_names = is_regular(changed) && changed->stat.st_nlink > 1;
  return holds || has_other_names || meets_held_folder(changed->path) || meets_held_folder(source);
}

void note_start(const struct process *process) {
  if (process->parent == settings.agent) last_announced = process->pid;
}

static pid_t ending, last_listed;
static bool is_listed;

static void see_sibling(pid_t pid) {
  last_listed = pid;
  is_listed |= pid == ending;
}

void note_end(const struct process *process) {
  if (!settings.hold_after_commands || process->parent != settings.agent) return;
  ending = process->pid;
  is_listed = false;
  each_child(settings.agent, see_sibling);
  // One that died by a signal may have been reaped before its end was noticed.
  if (ending == (is_listed ? last_listed : last_announced)) command_ended = true;
}

bool has_started_commands(void) { return last_announced != 0; }

void hold_if_command_ended(void) {
  if (!command_ended || !is_reporting()) return;
  command_ended = false;
  struct strings open_for_writing = {0};
  hold(&open_for_writing);
  report(&(struct record){.type = RECORD_HELD, .list = &open_for_writing});
  report_flush();
  strings_clear(&open_for_writing);
}
