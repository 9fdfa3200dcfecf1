// The recorder's settings for the tracer, and the pids of the recorder, the watchdog and the agent.
#pragma once
#include "base.h"

struct settings {
  char **command;
  char *workspace;
  /** The tracer's own folder, for its socket and its copies. */
  const char *folder;
  bool terminal, hold_after_commands, own_signals_only;
  /** Each exec waits for the recorder, even if no guard is on programs. */
  bool asks_before_exec;
  /** Names of the environment variables that are reported with each exec. */
  struct strings reported_variables;
  /** Names of the folders in which no versions are kept. */
  struct strings ignored_folders;
  pid_t recorder, watchdog, agent;
};

extern struct settings settings;
