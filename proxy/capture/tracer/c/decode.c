// Hands each trapped call to its decoder. filter.c lists the same calls.
#include "call.h"
#include "filter.h"
#include "folders.h"
#include "mounts.h"
#include "relays.h"
#include "worktrees.h"
#include <sys/mount.h>
#include <sys/ptrace.h>

static struct name at(uint64_t folder, uint64_t address) { return (struct name){(int)folder, address}; }
static struct name here(uint64_t address) { return at(AT_FDCWD, address); }

/**
 * Whether a call may invalidate the caches in folders.c. Creating anything but a link, or deleting a file,
 * cannot.
 */
static bool may_change_folders(const struct call *call) {
  switch (call->number) {
#ifdef SYS_open
  case SYS_rmdir:
  case SYS_rename:
  case SYS_link:
  case SYS_symlink:
#endif
  case SYS_renameat:
  case SYS_renameat2:
  case SYS_linkat:
  case SYS_symlinkat:
  case SYS_chdir:
  case SYS_fchdir:
  case SYS_mount:
  case NR_MOVE_MOUNT:
  case SYS_umount2:
  case SYS_chroot:
  case SYS_pivot_root:
  case SYS_setns: return true;
  default: return is_foreign(call) || (call->number == SYS_unlinkat && (call->args[2] & AT_REMOVEDIR));
  }
}

verdict decode(struct task *task, const struct call *call) {
  const uint64_t *a = call->args;
  check_remembered_folders(task, a[0]);
  if (may_change_folders(call)) note_folder_change(task);
  if (is_foreign(call)) return on_foreign_call(task);
  note_caller(task);
  read_delivered_answers(task);

  switch (call->number) {
#ifdef SYS_open // Newer architectures have only the forms that take a descriptor.
  case SYS_open: return on_open(task, here(a[0]), a[1], 0);
  case SYS_creat: return on_open(task, here(a[0]), O_CREAT | O_WRONLY | O_TRUNC, 0);
  case SYS_getdents: return on_list(task, a[0]);
  case SYS_mkdir: return on_create(task, here(a[0]), true);
  case SYS_mknod: return on_create(task, here(a[0]), false);
  case SYS_unlink: return on_delete(task, here(a[0]), false);
  case SYS_rmdir: return on_delete(task, here(a[0]), true);
  case SYS_chmod: return on_chmod(task, here(a[0]), a[1], 0);
  case SYS_rename: return on_rename(task, here(a[0]), here(a[1]), 0);
  case SYS_link: return on_link(task, here(a[0]), here(a[1]), 0);
  case SYS_symlink: return on_symlink(task, a[0], here(a[1]));
#endif
  case SYS_openat: return on_open(task, at(a[0], a[1]), a[2], 0);
  case NR_OPENAT2: return on_open_how(task, at(a[0], a[1]), a[2]);
  case SYS_getdents64: return on_list(task, a[0]);
  case SYS_mkdirat: return on_create(task, at(a[0], a[1]), true);
  case SYS_mknodat: return on_create(task, at(a[0], a[1]), false);
  case SYS_truncate: return on_truncate(task, here(a[0]), a[1]);
  case SYS_ftruncate: return on_truncate_descriptor(task, a[0], a[1]);
  case SYS_unlinkat: return on_delete(task, at(a[0], a[1]), a[2] & AT_REMOVEDIR);
  case SYS_fchmod:
    return a[0] == RELAY_DESCRIPTOR ? on_relay_order(task->process, a[1]) : on_chmod_descriptor(task, a[0], a[1]);
  case SYS_fchmodat: return on_chmod(task, at(a[0], a[1]), a[2], 0);
  case NR_FCHMODAT2: return on_chmod(task, at(a[0], a[1]), a[2], a[3]);
  case SYS_renameat: return on_rename(task, at(a[0], a[1]), at(a[2], a[3]), 0);
  case SYS_renameat2: return on_rename(task, at(a[0], a[1]), at(a[2], a[3]), a[4]);
  case SYS_linkat: return on_link(task, at(a[0], a[1]), at(a[2], a[3]), a[4]);
  case SYS_symlinkat: return on_symlink(task, a[0], at(a[1], a[2]));
  case SYS_flock: forget_folders(); return ALLOW;

  case SYS_execve: return on_exec(task, here(a[0]), a[1], a[2], 0);
  case SYS_execveat: return on_exec(task, at(a[0], a[1]), a[2], a[3], a[4]);
  case SYS_exit: return on_exit_call(task, a[0], false);
  case SYS_exit_group: return on_exit_call(task, a[0], true);
  case SYS_rt_sigaction: return on_signal_action(task, a[0], a[1]);
  case SYS_setuid:
  case SYS_setreuid:
  case SYS_setresuid:
  case SYS_setfsuid: task->process->user_changed = true; return ALLOW;

  case SYS_connect: return on_connect(task, a[0], a[1], (uint32_t)a[2]);
  case SYS_sendto: return on_send(task, a[0], a[1], a[2], a[4], (uint32_t)a[5]);
  case SYS_sendmsg: return on_send_messages(task, a[0], a[1], 1);
  case SYS_sendmmsg: return on_send_messages(task, a[0], a[1], (uint32_t)a[2]);
  case SYS_recvfrom: return on_receive(task, a[0], a[1], a[2]);

  case NR_IO_URING_SETUP: return on_io_uring(task);
  case SYS_seccomp: return a[0] == SECCOMP_SET_MODE_FILTER ? on_seccomp(task, a[1], a[2]) : ALLOW;
  case SYS_prctl: return on_prctl(task, a);
  case SYS_open_by_handle_at: return on_open_by_handle(task);
  case SYS_mount: return on_mount(task, a[2], a[3]);
  case NR_MOVE_MOUNT: return on_mount(task, 0, MS_MOVE);
  case NR_FSOPEN: return on_mount(task, a[0], 0);
  case NR_OPEN_TREE:
  case SYS_chroot:
  case SYS_pivot_root:
  case SYS_umount2:
  case SYS_setns: views_may_differ(); return ALLOW;

  case SYS_kill: return on_kill(task, a[0], a[1]);
  case SYS_tkill:
  case SYS_tgkill:
  case SYS_rt_sigqueueinfo:
  case SYS_rt_tgsigqueueinfo: return on_reach_into(task, a[0], "signal");
  case NR_PIDFD_SEND_SIGNAL: return on_reach_through(task, a[0], "signal");
  case NR_PIDFD_GETFD: return on_reach_through(task, a[0], "take a descriptor from");
  case SYS_ptrace: return a[0] == PTRACE_TRACEME ? on_trace_me(task) : on_attach(task, a[1]);
  case SYS_process_vm_readv:
  case SYS_process_vm_writev: return on_reach_into(task, a[0], "reach the memory of");
  case SYS_prlimit64: return a[2] ? on_reach_into(task, a[0], "limit") : ALLOW;
  default: return ALLOW;
  }
}
