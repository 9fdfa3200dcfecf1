#include "filter.h"
#include <linux/filter.h>
#include <stddef.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

#define X32_BIT 0x40000000
/** The number of a call that a debugger has cancelled. */
#define CANCELLED (-1)

enum condition { ALWAYS, IF_EQUAL, IF_NONZERO, IF_BITS, UNLESS_BITS };

static const struct trap {
  int number;
  enum condition condition;
  int arg;
  uint32_t value;
} traps[] = {
#define TRAP(call) {call, ALWAYS, 0, 0}
    // clang-format off
    {SYS_openat, UNLESS_BITS, 2, O_PATH},
#ifdef SYS_open
    {SYS_open, UNLESS_BITS, 1, O_PATH},
    TRAP(SYS_creat), TRAP(SYS_getdents), TRAP(SYS_mkdir), TRAP(SYS_mknod), TRAP(SYS_unlink), TRAP(SYS_rmdir),
    TRAP(SYS_chmod), TRAP(SYS_rename), TRAP(SYS_link), TRAP(SYS_symlink),
#endif
    TRAP(NR_OPENAT2), TRAP(SYS_getdents64), TRAP(SYS_mkdirat), TRAP(SYS_mknodat), TRAP(SYS_truncate),
    TRAP(SYS_ftruncate), TRAP(SYS_unlinkat), TRAP(SYS_fchmod), TRAP(SYS_fchmodat), TRAP(NR_FCHMODAT2),
    TRAP(SYS_renameat), TRAP(SYS_renameat2), TRAP(SYS_linkat), TRAP(SYS_symlinkat),
    {SYS_flock, IF_BITS, 1, LOCK_NB}, // It must not fail for a lock that only folders.c keeps alive.

    TRAP(SYS_execve), TRAP(SYS_execveat), TRAP(SYS_exit), TRAP(SYS_exit_group),
    {SYS_rt_sigaction, IF_NONZERO, 1, 0},
    TRAP(SYS_setuid), TRAP(SYS_setreuid), TRAP(SYS_setresuid), TRAP(SYS_setfsuid),

    TRAP(SYS_connect), TRAP(SYS_sendto), TRAP(SYS_sendmsg), TRAP(SYS_sendmmsg),
    {SYS_recvfrom, IF_NONZERO, 4, 0}, // Resolvers ask who answered; readers of streams do not.

    TRAP(NR_IO_URING_SETUP), TRAP(SYS_seccomp), TRAP(SYS_open_by_handle_at),
    {SYS_prctl, IF_EQUAL, 0, PR_SET_SECCOMP},
    {SYS_prctl, IF_EQUAL, 0, PR_SET_DUMPABLE},
    TRAP(SYS_mount), TRAP(NR_MOVE_MOUNT), TRAP(NR_FSOPEN), TRAP(NR_OPEN_TREE), TRAP(SYS_umount2),
    TRAP(SYS_chdir), TRAP(SYS_fchdir), TRAP(SYS_chroot), TRAP(SYS_pivot_root), TRAP(SYS_setns),

    {SYS_kill, IF_NONZERO, 1, 0},
    {SYS_prlimit64, IF_NONZERO, 0, 0},
    {SYS_ptrace, IF_EQUAL, 0, PTRACE_TRACEME},
    {SYS_ptrace, IF_EQUAL, 0, PTRACE_ATTACH},
    {SYS_ptrace, IF_EQUAL, 0, PTRACE_SEIZE},
    TRAP(SYS_tkill), TRAP(SYS_tgkill), TRAP(SYS_rt_sigqueueinfo), TRAP(SYS_rt_tgsigqueueinfo),
    TRAP(NR_PIDFD_SEND_SIGNAL), TRAP(NR_PIDFD_GETFD), TRAP(SYS_process_vm_readv), TRAP(SYS_process_vm_writev),
    // clang-format on
};

bool is_foreign(const struct call *call) {
  return call->architecture != NATIVE || (call->number != CANCELLED && (uint32_t)call->number >= X32_BIT);
}

bool is_trapped(const struct call *call) {
  for (const struct trap *trap = traps; trap < traps + COUNT(traps); trap++) {
    if (trap->number != call->number) continue;
    uint32_t arg = call->args[trap->arg];
    if (trap->condition == ALWAYS || (trap->condition == IF_EQUAL && arg == trap->value)) return true;
    if (trap->condition == IF_NONZERO && arg) return true;
    if (trap->condition == IF_BITS && (arg & trap->value)) return true;
    if (trap->condition == UNLESS_BITS && !(arg & trap->value)) return true;
  }
  return is_foreign(call);
}

static struct sock_filter program[8 + 5 * COUNT(traps)];
static unsigned short length;

static void load(size_t offset) {
  program[length++] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
}

static void answer(uint32_t action) {
  program[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action);
}

static void skip(int test, uint32_t value, int if_true, int if_false) {
  program[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | test | BPF_K, value, if_true, if_false);
}

static void add_trap(const struct trap *trap, uint32_t action) {
  skip(BPF_JEQ, trap->number, 0, trap->condition == ALWAYS ? 1 : 4);
  if (trap->condition == ALWAYS) {
    answer(action);
    return;
  }
  load(offsetof(struct seccomp_data, args) + trap->arg * sizeof(uint64_t)); // The low half.
  if (trap->condition == IF_EQUAL) skip(BPF_JEQ, trap->value, 0, 1);
  else if (trap->condition == IF_BITS) skip(BPF_JSET, trap->value, 0, 1);
  else skip(trap->condition == IF_NONZERO ? BPF_JEQ : BPF_JSET, trap->value, 1, 0);
  answer(action);
  load(offsetof(struct seccomp_data, nr));
}

int install_filter(uint32_t action, unsigned flags) {
  length = 0;
  load(offsetof(struct seccomp_data, arch));
  skip(BPF_JEQ, NATIVE, 1, 0);
  answer(action);
  load(offsetof(struct seccomp_data, nr));
  skip(BPF_JEQ, CANCELLED, 2, 0);
  skip(BPF_JGE, X32_BIT, 0, 1);
  answer(action);
  for (size_t i = 0; i < COUNT(traps); i++) {
    // A signal cannot interrupt a call that ptrace has stopped, so handlers do not matter there.
    if (traps[i].number != SYS_rt_sigaction || action != SECCOMP_RET_TRACE) add_trap(&traps[i], action);
  }
  answer(SECCOMP_RET_ALLOW);

  // Without this flag, some kernels turn on a speculation barrier that slows all of the agent's work.
  flags |= SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  struct sock_fprog filter = {length, program};
  int result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
  if (result >= 0 || errno != EACCES) return result;
  // Without privileges, installing a filter requires no_new_privs, which stops sudo from working.
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
}
