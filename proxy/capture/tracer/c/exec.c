// Programs starting and processes ending.
#include "guards.h"
#include "memory.h"
#include "predict.h"
#include "set.h"
#include "settings.h"
#include <sys/wait.h>

#define RULING_AWAITED (-1)

/** The exec's arguments, then the variables that the recorder wants. */
static struct strings words;

static void add_argument(const char *text) { strings_add(&words, text); }

static void add_if_wanted(const char *variable) {
  for (size_t i = 0; i < settings.reported_variables.count; i++) {
    const char *name = settings.reported_variables.items[i];
    if (starts_with(variable, name) && variable[strlen(name)] == '=') strings_add(&words, variable);
  }
}

static enum outcome predict_exec(struct task *task, const struct target *program) {
  if (!is_regular(program) || !may_access(task, program, X_OK)) return OUTCOME_FAILED;
  char head[256];
  if (!read_text(AT_FDCWD, program->reach, head, sizeof head) || starts_with(head, "\177ELF"))
    return OUTCOME_OK;
  // The kernel may know the format. If not, a shell usually runs the file as a script.
  if (!starts_with(head, "#!")) return OUTCOME_UNKNOWN;

  char *name = head + 2 + strspn(head + 2, " \t");
  name[strcspn(name, " \t\n")] = 0;
  struct target interpreter;
  if (!resolve(task, AT_FDCWD, name, LOOKUP_FOLLOW, &interpreter)) return OUTCOME_UNKNOWN;
  return outcome_if(may_access(task, &interpreter, X_OK));
}

/**
 * Asks the recorder whether an exec guard forbids this program, and returns whether the answer is in
 * `task->ruling` yet. Only the rule engine can see through interpreters and launchers, and an exec is slow
 * anyway.
 */
static bool has_ruling(struct task *task, const struct target *program) {
  uint64_t question = hash_text(program->path);
  for (size_t i = 0; i < words.count; i++) question = hash_mix(question, hash_text(words.items[i]));
  if (question == task->question) return task->ruling != RULING_AWAITED;
  task->question = question;
  task->ruling = RULING_AWAITED;
  report(
      &(struct record){.type = RECORD_QUESTION, .pid = task->tid, .texts = {program->path}, .list = &words});
  report_flush();
  return false;
}

static bool cannot_gain_privileges(const struct task *task) {
  char status[4096];
  return read_text(task->proc, "status", status, sizeof status) && number_after(status, "\nNoNewPrivs:") == 1;
}

static void report_limits(struct task *task, const struct target *program) {
  pid_t pid = task->process->pid;
  if (program->nameless) {
    report_gap(pid, "exec",
               "A program was run from memory or from a deleted file (%s), so it cannot be identified",
               program->path);
  }
  if ((program->stat.st_mode & S_ISUID) && program->stat.st_uid != geteuid() &&
      cannot_gain_privileges(task)) {
    report_gap(pid, MISSED_NOTHING,
               "%s ran without its privileges: sudo and other setuid programs cannot work under tracing. "
               "If the agent needs them, use --capture portable",
               program->path);
  }
}

verdict on_exec(struct task *task, struct name name, uint64_t argv, uint64_t envp, int at_flags) {
  char given[PATH_MAX];
  struct target program, cwd;
  if (!read_string(task, name.address, given, sizeof given)) return ALLOW;
  if (!resolve(task, name.folder, given, lookup_for(at_flags), &program)) return ALLOW;
  strings_clear(&words);
  if (argv) read_strings(task, argv, add_argument);

  char argument_count[24];
  snprintf(argument_count, sizeof argument_count, "%zu", words.count);
  struct record record = {.type = RECORD_EXEC,
                          .outcome = predict_exec(task, &program),
                          .pid = task->process->pid,
                          .number = task->process->parent,
                          .texts = {program.path, "", argument_count},
                          .list = &words};
  if (!is_regular(&program) && words.count && !strcmp(words.items[0], base_name(given)))
    record.flags = FLAG_PROBE;

  const struct guard *guard = seal_on(program.path);
  bool asks = settings.asks_before_exec || has_rules_on(ACTION_EXEC);
  if (!guard && record.outcome != OUTCOME_FAILED && asks && is_reporting()) {
    if (!has_ruling(task, &program)) return DEFER;
    guard = guard_number(task->ruling);
    // Report a refusal only once: the caller retries the same program under other folders of PATH.
    if (guard && task->question == task->refused) return EACCES;
    if (guard) task->refused = task->question;
  }
  if (resolve(task, AT_FDCWD, ".", 0, &cwd)) record.texts[1] = cwd.path;
  if (envp && settings.reported_variables.count && !record.flags) read_strings(task, envp, add_if_wanted);
  if (guard) return refuse(task, &record, guard);

  report(&record);
  if (record.outcome == OUTCOME_FAILED) return ALLOW;
  report_limits(task, &program);
  forget_other_threads(task);
  if (task->tid != record.pid) forget_task(task->tid); // It takes over its leader's id.
  return ALLOW;
}

verdict on_exit_call(struct task *task, int code, bool whole_process) {
  struct process *process = task->process;
  pid_t tid = task->tid;
  if (whole_process || tid == process->pid) meet_children(process->pid);
  if (whole_process) report_end(process, W_EXITCODE(code & 0xff, 0));
  else forget_task(tid);
  return ALLOW;
}
