// The processes and threads that the tracer has met.
#pragma once
#include "base.h"

#define STATUS_UNKNOWN (-1)
#define WATCHED_SOCKETS 1024

struct process {
  /** `parent` is the first one seen, or 0: adoption does not change it. */
  pid_t pid, parent;
  /** Unlike a pid, never reused. */
  uint64_t serial;
  int pidfd;
  uid_t uid;
  gid_t gid;
  int pid_depth;
  bool user_changed, end_reported;
  /** It has set or inherited a signal handler without SA_RESTART. */
  bool has_interrupting_handler;
  /** For relays.c: the relay that it descends from, or 0, and its own state if it is one. */
  pid_t relay;
  bool is_relay, gate_is_closed, server_writes;
  /** What each descriptor is connected to, as far as network.c cares. */
  uint8_t sockets[WATCHED_SOCKETS];
  /** It connected to a resolver and no query was seen, as when Go sends one with write(2). */
  bool has_unseen_query;
  struct task *tasks;
  struct process *next_in_bucket;
};

/** One thread. */
struct task {
  pid_t tid;
  /** Its folder in /proc. */
  int proc;
  /** Whether it had its own root or mounts when it last named a file. */
  bool is_sandboxed;
  /** When it was allowed a change that may still be under way. Its next call resets this to 0. */
  double changing_since;
  /** The exec that the recorder was last asked about, and the guard that it named, if it has answered. */
  uint64_t question;
  int ruling;
  /** The last exec that was reported as blocked. */
  uint64_t refused;
  /** For attach.c: whether we have tried to attach to it, and the debugger that asked to trace it, or 0. */
  bool is_attached;
  pid_t debugger;
  /** The socket of its last connect(2) that reached the tracer and could wait. */
  ino_t last_connected;
  struct process *process;
  struct task *next_in_process, *next_in_bucket;
};

/** Returns a descriptor that becomes readable when `collect_ended_processes` has work. */
int processes_start(void);
/** Announces the process and its ancestors if they are new. Null if the thread has gone. */
struct task *task_of(pid_t tid);
void forget_task(pid_t tid);
void forget_other_threads(struct task *task);
struct task *known_task(pid_t tid);
struct process *known_process(pid_t pid);
/** The thread that `viewer` means by an id, which differs from ours inside a PID namespace. Or null. */
struct task *task_known_as(pid_t id, const struct process *viewer);
/** Whether the thread is running or waits for a disk, as opposed to sleeping. */
bool is_busy(const struct task *task);
bool runs_program(const struct task *task, const char *name);
void refresh_user(struct task *task);
/** How many PID namespaces deep a process is, from its /proc/PID/status. */
int pid_depth(const char *status);

void meet_process(pid_t pid);
/** Announces children while their parent still lives, so that orphans keep their lineage. */
void meet_children(pid_t pid);
void meet_descendants(void);
void each_process(void (*visit)(struct process *process));

/** Reports the end once, whichever way it is noticed first. */
void report_end(struct process *process, int wait_status);
void collect_ended_processes(void);
bool stat_descriptor(const struct task *task, int fd, struct stat *file);
/** A copy of one of the process's descriptors, or -1. */
int borrow_descriptor(const struct process *process, int fd);
