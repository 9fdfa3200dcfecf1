#include "gate.h"
#include "attach.h"
#include "backend.h"
#include "holds.h"
#include "relays.h"
#include "settings.h"
#include <pthread.h>

static pthread_mutex_t state = PTHREAD_MUTEX_INITIALIZER;
static bool is_paused;
static struct call *waiting;
static size_t waiting_count;

void lock(void) { pthread_mutex_lock(&state); }
void unlock(void) { pthread_mutex_unlock(&state); }

void admit(const struct call *call) {
  // Report deaths by signal before what they may have led to: a new process, or a script's next step.
  bool is_script = settings.hold_after_commands && call->tid == settings.agent;
  if (!known_task(call->tid) || (is_script && has_started_commands())) collect_ended_processes();
  hold_if_command_ended();

  struct task *task = task_of(call->tid);
  if (task) task->changing_since = 0;
  bool waits = is_paused || (task && (waits_for_relay(task->process) || waits_to_be_attached(task)));
  verdict result = waits ? DEFER : task ? decode(task, call) : ALLOW;
  if (result == DEFER) {
    waiting = resize(waiting, (waiting_count + 1) * sizeof *waiting);
    waiting[waiting_count++] = *call;
  } else {
    backend->answer(call, result);
  }
  readmit_after_relays();
}

/** Calls are decoded afresh, as the files may have changed meanwhile. */
void readmit(void) {
  struct call *calls = waiting;
  size_t count = waiting_count;
  waiting = NULL;
  waiting_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (backend->is_waiting(&calls[i])) admit(&calls[i]);
  }
  free(calls);
}

void set_paused(bool paused) {
  is_paused = paused;
  if (!paused) readmit();
}
