#include "orders.h"
#include "agent.h"
#include "descriptors.h"
#include "folders.h"
#include "gate.h"
#include "guards.h"
#include "holds.h"
#include "watchdog.h"
#include "repeats.h"
#include "report.h"
#include "seals.h"
#include "settings.h"
#include "worktrees.h"
#include <sys/socket.h>
#include <sys/un.h>

static bool has_started;
static struct strings reply;

static void send_reply(void) {
  report(&(struct record){.type = RECORD_REPLY, .list = &reply});
  report_flush();
  strings_clear(&reply);
}

static void catch_up(void) {
  reap_children();
  collect_ended_processes();
  hold_if_command_ended();
  forget_repeats();
  forget_folders();
}

static void hold_and_reply(void) {
  catch_up();
  meet_descendants();
  hold(&reply);
  send_reply();
}

static void take_ruling(pid_t tid, int guard) {
  struct task *task = task_of(tid);
  if (task) task->ruling = guard;
  readmit();
}

static void add_survivor(struct process *process) {
  char pid[16];
  snprintf(pid, sizeof pid, "%d", process->pid);
  if (!process->end_reported) strings_add(&reply, pid);
}

/**
 * Ends the run. The tracer stays for leftover processes, whose trapped calls would fail without it, but lets
 * go of the user's streams.
 */
static void close_run(void) {
  catch_up();
  meet_descendants();
  each_process(add_survivor);
  let_go_of_descriptors();
  send_reply();
  report_stop();
  set_paused(false);
  dismiss_watchdog();
}

static void carry_out(const char *name, char **args, size_t count) {
  const char *first = count ? args[0] : "";
  if (!strcmp(name, "workspace")) settings.workspace = copy_text(first);
  else if (!strcmp(name, "terminal")) settings.terminal = true;
  else if (!strcmp(name, "descriptor")) pass_descriptor(first);
  else if (!strcmp(name, "hold-after-commands")) settings.hold_after_commands = true;
  else if (!strcmp(name, "own-signals-only")) settings.own_signals_only = true;
  else if (!strcmp(name, "ask-before-exec")) settings.asks_before_exec = !strcmp(first, "on");
  else if (!strcmp(name, "report-variable")) strings_add(&settings.reported_variables, first);
  else if (!strcmp(name, "ignore")) strings_add(&settings.ignored_folders, first);
  else if (!strcmp(name, "seal")) seal(first);
  else if (!strcmp(name, "guard")) add_guard(args, count);
  else if (!strcmp(name, "worktrees")) set_worktrees(args, count);
  else if (!strcmp(name, "hold-from-start")) hold_from_start();
  else if (!strcmp(name, "narrow-start-hold")) narrow_start_hold(args, count);
  else if (!strcmp(name, "release-from-start")) release_from_start();
  else if (!strcmp(name, "start")) has_started = true;
  else if (!strcmp(name, "hold")) hold_and_reply();
  else if (!strcmp(name, "release")) release();
  else if (!strcmp(name, "ruling") && count == 2) take_ruling(atoi(first), atoi(args[1]));
  else if (!strcmp(name, "pause")) set_paused(true);
  else if (!strcmp(name, "resume")) set_paused(false);
  else if (!strcmp(name, "signal")) signal_agent(atoi(first));
  else if (!strcmp(name, "continue")) continue_agent();
  else if (!strcmp(name, "kill")) kill_tree();
  else if (!strcmp(name, "close")) close_run();
  else if (!strcmp(name, "flush")) {
    catch_up();
    send_reply();
  }
}

static bool receive_all(int socket, void *bytes, size_t length) {
  for (ssize_t got; length; bytes = (char *)bytes + got, length -= got) {
    if ((got = read(socket, bytes, length)) <= 0) return false;
  }
  return true;
}

bool take_order(int socket) {
  uint32_t length;
  if (!receive_all(socket, &length, sizeof length) || !length) return false;
  char *bytes = resize(NULL, length);
  struct strings words = {0};
  bool whole = receive_all(socket, bytes, length) && !bytes[length - 1];
  for (size_t at = 0; whole && at < length; at += strlen(bytes + at) + 1) strings_add(&words, bytes + at);
  if (whole) carry_out(words.items[0], words.items + 1, words.count - 1);
  strings_clear(&words);
  free(bytes);
  return whole;
}

int connect_to_recorder(void) {
  // Going through a descriptor lifts the limit on the length of a socket's path.
  int folder = open(settings.folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
  int recorder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (folder < 0 || connect(recorder, (struct sockaddr *)&address, sizeof address)) die("reach the recorder");
  close(folder);

  struct ucred peer = {0};
  getsockopt(recorder, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  settings.recorder = peer.pid;
  while (!has_started) {
    if (!take_order(recorder)) _exit(125);
  }
  return recorder;
}
