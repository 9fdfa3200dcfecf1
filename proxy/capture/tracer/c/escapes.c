// Calls that would take work out of the tracer's sight. Each is refused in a way that programs expect, or
// leaves a gap.
#include "filter.h"
#include "guards.h"
#include "memory.h"
#include "mounts.h"
#include "repeats.h"
#include <linux/capability.h>
#include <linux/filter.h>
#include <sys/mount.h>
#include <sys/prctl.h>

verdict on_foreign_call(struct task *task) {
  if (is_first_time(task, "foreign call")) {
    report_gap(task->process->pid, MISSED_ANYTHING,
               "A process made 32-bit system calls, which the tracer does not decode%s",
               has_rules() ? " and refuses while rules are enforced" : "");
  }
  return has_rules() ? ENOSYS : ALLOW;
}

/**
 * Refuses io_uring, whose operations bypass seccomp. Programs then use ordinary calls, as in most containers.
 */
verdict on_io_uring(struct task *task) {
  // Node asks for a ring whenever it starts, which is not worth a line in the record.
  if (!runs_program(task, "node") && is_first_time(task, "io_uring")) {
    report_gap(task->process->pid, MISSED_NOTHING,
               "A process asked for io_uring, which cannot be traced, and was refused");
  }
  return ENOSYS;
}

verdict on_seccomp(struct task *task, int flags, uint64_t address) {
  struct sock_fprog program;
  if (!address || !read_memory(task, address, &program, sizeof program)) return ALLOW; // A test for support.
  if (flags & SECCOMP_FILTER_FLAG_NEW_LISTENER) return EBUSY; // It would take calls away from the tracer.
  if (is_first_time(task, "inner filter")) {
    report_gap(
        task->process->pid, "network",
        "A process installed a seccomp filter of its own; attempts that this filter refuses are not seen");
  }
  return ALLOW;
}

static bool may_trace_anyone(void) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct sets[2] = {0};
  return syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective & (1 << CAP_SYS_PTRACE));
}

verdict on_prctl(struct task *task, const uint64_t *args) {
  int option = args[0];
  if (option == PR_SET_SECCOMP) return args[1] == SECCOMP_MODE_FILTER ? on_seccomp(task, 0, args[2]) : ALLOW;
  // Only pretend to make it non-dumpable, since an unprivileged tracer could then no longer read its paths.
  return option == PR_SET_DUMPABLE && args[1] == 0 && !may_trace_anyone() ? PRETEND_SUCCESS : ALLOW;
}

verdict on_mount(struct task *task, uint64_t type_address, uint64_t flags) {
  views_may_differ();
  if (flags & (MS_REMOUNT | MS_SHARED | MS_PRIVATE | MS_SLAVE | MS_UNBINDABLE)) return ALLOW;
  char type[32] = "";
  if (type_address && !read_string(task, type_address, type, sizeof type)) type[0] = 0;
  // FUSE would deadlock: the tracer would wait for the file system's server, which waits for the tracer.
  if (starts_with(type, "fuse")) {
    report_gap(task->process->pid, MISSED_NOTHING,
               "A FUSE mount was refused, as it cannot work under tracing. If the agent needs it, use "
               "--capture portable");
    return ENODEV;
  }
  // The tracer can translate bind mounts in a separate namespace, but not overlays or mounts in its own.
  bool hides_names = !strcmp(type, "overlay") || ((flags & (MS_BIND | MS_MOVE)) && shares_our_mounts(task));
  if (hides_names && is_first_time(task, "mount")) {
    report_gap(task->process->pid, "read,write",
               "A process made a mount through which files appear under other names");
  }
  return ALLOW;
}

verdict on_open_by_handle(struct task *task) {
  if (is_first_time(task, "file handle")) {
    report_gap(task->process->pid, "read,write", "A process opened a file by its handle, which has no path");
  }
  return has_rules() ? EPERM : ALLOW;
}
