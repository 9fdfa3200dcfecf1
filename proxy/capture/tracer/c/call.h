// A trapped system call that waits for the tracer's verdict, and the decoders that give one.
#pragma once
#include "paths.h"
#include "report.h"

struct call {
  /** The back end's handle on it. */
  uint64_t id;
  pid_t tid;
  uint32_t architecture;
  int number;
  uint64_t args[6];
};

/** One of these, or the errno with which to refuse the call. */
typedef int verdict;
enum { ALLOW = 0, DEFER = -1, PRETEND_SUCCESS = -2 };
/** The kernel's ERESTARTNOINTR: the thread takes its pending signal, then makes the call again. */
enum { RESTART = 513 };

verdict decode(struct task *task, const struct call *call);

/** A path argument: its address in the thread's memory, and the folder descriptor that it is relative to. */
struct name {
  int folder;
  uint64_t address;
};

// reads.c
verdict on_read(struct task *task, struct name name, int open_flags, int lookup);
verdict on_list(struct task *task, int fd);
verdict admit_read(struct task *task, const struct target *target);

// changes.c
verdict on_open(struct task *task, struct name name, int flags, int lookup);
verdict on_open_how(struct task *task, struct name name, uint64_t how);
verdict on_create(struct task *task, struct name name, bool directory);
verdict on_truncate(struct task *task, struct name name, off_t length);
verdict on_truncate_descriptor(struct task *task, int fd, off_t length);
verdict on_delete(struct task *task, struct name name, bool directory);
verdict on_chmod(struct task *task, struct name name, int mode, int at_flags);
verdict on_chmod_descriptor(struct task *task, int fd, int mode);
/** Refuses, defers or reports a change to `changed`. `replaces`: what it holds now will be lost. */
verdict admit_change(struct task *task, struct record *record, const struct target *changed, bool replaces);

// moves.c
verdict on_rename(struct task *task, struct name from, struct name to, int flags);
verdict on_link(struct task *task, struct name from, struct name to, int at_flags);
verdict on_symlink(struct task *task, uint64_t text, struct name to);

// exec.c
verdict on_exec(struct task *task, struct name name, uint64_t argv, uint64_t envp, int at_flags);
verdict on_exit_call(struct task *task, int code, bool whole_process);

// network.c
verdict on_connect(struct task *task, int fd, uint64_t address, size_t length);
verdict on_send(struct task *task, int fd, uint64_t data, size_t size, uint64_t address, size_t length);
verdict on_send_messages(struct task *task, int fd, uint64_t messages, size_t count);
verdict on_receive(struct task *task, int fd, uint64_t buffer, size_t capacity);
/** Reads the DNS answers that the thread was receiving. By its next call they are in its buffer. */
void read_delivered_answers(struct task *task);

// escapes.c
verdict on_foreign_call(struct task *task);
verdict on_io_uring(struct task *task);
verdict on_seccomp(struct task *task, int flags, uint64_t program);
verdict on_prctl(struct task *task, const uint64_t *args);
verdict on_mount(struct task *task, uint64_t type, uint64_t flags);
verdict on_open_by_handle(struct task *task);

// attach.c
verdict on_signal_action(struct task *task, int signal, uint64_t action);
verdict on_trace_me(struct task *task);
verdict on_attach(struct task *task, pid_t id);

// tamper.c
verdict on_kill(struct task *task, pid_t target, int signal);
verdict on_reach_into(struct task *task, pid_t target, const char *attempt);
verdict on_reach_through(struct task *task, int pidfd, const char *attempt);

/** The flags for `resolve` that a call's AT_ flags ask for. */
static inline int lookup_for(int at_flags) {
  return (at_flags & AT_SYMLINK_NOFOLLOW ? 0 : LOOKUP_FOLLOW) | (at_flags & AT_EMPTY_PATH ? LOOKUP_EMPTY : 0);
}
