/*
 * The server's user namespace is beside that of the callers. Neither side has any right over the other's
 * processes, so ptrace, /proc/PID/mem, /proc/PID/exe and /proc/PID/root are closed in both directions.
 */
#include "isolate.h"

static bool write_text(const char *path, const char *text) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  bool written = file >= 0 && write(file, text, strlen(text)) >= 0;
  close(file);
  return written;
}

/*
 * Moves the server into its own namespaces. A secret program runs as user 0 without capabilities: the /proc
 * files of a non-dumpable process belong to user 0, and an unprivileged tracer must be able to read them.
 */
static void move_apart(const struct program *program) {
  char users[40], groups[40];
  snprintf(users, sizeof users, "%u %u 1", program->is_secret ? 0 : geteuid(), geteuid());
  snprintf(groups, sizeof groups, "%u %u 1", program->is_secret ? 0 : getegid(), getegid());
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS | (program->is_secret ? 0 : CLONE_NEWPID))) fail("creating namespaces");
  if (!write_text("/proc/self/uid_map", users) || !write_text("/proc/self/setgroups", "deny") ||
      !write_text("/proc/self/gid_map", groups))
    fail("mapping the user");
  /*
   * Forbid nested user namespaces, where the program would regain capabilities. A container may refuse this.
   */
  write_text("/proc/sys/user/max_user_namespaces", "0");
}

/* Runs the program for one stub. If the stub is killed, so is the program. */
static _Noreturn void attend(int connection, const struct program *program) {
  struct ucred peer;
  struct request request;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) || peer.uid != geteuid() ||
      !receive_request(connection, &request))
    _exit(1);
  request.caller = peer.pid;
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child < 0) _exit(1);
  if (child == 0) become_program(program, &request);
  for (int at = 0; at < request.inherited.file_count; at++) close(request.files[at]);

  struct pollfd sources[] = {{syscall(NR_PIDFD_OPEN, child, 0), POLLIN, 0}, {connection, POLLIN, 0}};
  while (sources[0].fd >= 0 && !sources[0].revents) {
    if (poll(sources, COUNT(sources), -1) <= 0 || !sources[1].revents) continue;
    unsigned char byte;
    if (read(connection, &byte, 1) != 1) {
      byte = SIGKILL | TO_GROUP;
      sources[1].fd = -1;
    }
    /* The group does not exist until the child has made it. */
    if (!(byte & TO_GROUP) || kill(-child, byte & ~TO_GROUP)) kill(child, byte & ~TO_GROUP);
  }
  int status;
  _exit(waitpid(child, &status, 0) < 0 || write(connection, &status, sizeof status) < 0);
}

static _Noreturn void serve(int listener, int command, const struct program *program) {
  signal(SIGCHLD, SIG_IGN);
  struct pollfd sources[] = {{command, POLLIN, 0}, {listener, POLLIN, 0}};
  while (!sources[0].revents) {
    if (poll(sources, COUNT(sources), -1) <= 0 || !sources[1].revents) continue;
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection >= 0 && fork() == 0) {
      close(listener);
      attend(connection, program);
    }
    close(connection);
  }
  _exit(0);
}

void start_server(const char *address, const struct program *program, const struct view *view) {
  struct sockaddr_un name;
  socklen_t length = socket_address(address, &name);
  int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), ready[2];
  int command = syscall(NR_PIDFD_OPEN, getpid(), 0);
  if (command < 0 || bind(listener, (struct sockaddr *)&name, length) || listen(listener, SOMAXCONN) ||
      pipe2(ready, O_CLOEXEC))
    fail("listening for stubs");

  /* Two forks, so that the command has no child that it did not start. */
  pid_t between = fork();
  if (between == 0) {
    move_apart(program);
    if (fork() != 0) _exit(0);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    show_view(view, (struct mount_options){.is_rest_read_only = true});
    /*
     * A container that masks parts of /proc refuses a new mount. The old one lists more processes, but gives
     * no access to them.
     */
    if (program->is_secret) lay_out_proc(program->path);
    else mount("proc", "/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
    if (write(ready[1], "", 1) != 1) _exit(1);
    serve(listener, command, program);
  }
  char byte;
  close(ready[1]);
  if (between < 0 || waitpid(between, NULL, 0) < 0 || read(ready[0], &byte, 1) != 1) _exit(126);
}
