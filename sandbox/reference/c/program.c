/* Turns a child of the server into the program, as if the stub's caller had started it. */
#include "isolate.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* Spare descriptors start here, above every number that a stub passes on. */
enum { SPARE_FILES = 256 };

/* Variables that would make a secret program load its caller's code. */
static const char *const LOADING[] = {"LD_",          "GCONV_PATH=",      "GLIBC_TUNABLES=", "LOCPATH=",
                                      "OPENSSL_CONF=", "OPENSSL_ENGINES=", "OPENSSL_MODULES="};

static bool loads_code(const char *variable) {
  for (size_t at = 0; at < COUNT(LOADING); at++)
    if (!strncmp(variable, LOADING[at], strlen(LOADING[at]))) return true;
  return false;
}

/*
 * The caller's environment, with the variables that load code (such as LD_PRELOAD) taken from the server's.
 */
static char **safe_variables(const struct request *request) {
  size_t capacity = request->inherited.variable_count + 1, count = 0;
  for (char **own = environ; *own; own++) capacity++;
  char **variables = calloc(capacity, sizeof *variables);
  if (!variables) fail("copying the environment");
  for (char **given = request->variables; *given; given++)
    if (!loads_code(*given)) variables[count++] = *given;
  for (char **own = environ; *own; own++)
    if (loads_code(*own)) variables[count++] = *own;
  return variables;
}

/* Whether a descriptor could lead into the caller's mounts, where /proc exposes the program's memory. */
static bool leads_out_of_view(int file) {
  struct stat facts;
  struct statfs system;
  if (fstat(file, &facts) || fstatfs(file, &system) || S_ISDIR(facts.st_mode)) return true;
  return system.f_type == PROC_SUPER_MAGIC && (fcntl(file, F_GETFL) & O_PATH);
}

static void take_files(struct request *request) {
  int count = request->inherited.file_count;
  for (int at = 0; at < count; at++) request->files[at] = fcntl(request->files[at], F_DUPFD_CLOEXEC, SPARE_FILES);
  for (int file = 0; file < SPARE_FILES; file++) close(file);
  for (int at = 0; at < count; at++) {
    int number = request->inherited.file_numbers[at];
    if (number < SPARE_FILES && !leads_out_of_view(request->files[at])) dup2(request->files[at], number);
  }
}

/* Mounts the caller's terminal at /dev/tty, which full-screen programs open. */
static void lend_terminal(void) {
  for (int file = 0; file <= STDERR_FILENO; file++) {
    const char *terminal = ttyname(file);
    if (terminal && mount(terminal, "/dev/tty", NULL, MS_BIND, NULL) == 0) return;
  }
}

static void inherit(const struct inheritance *inherited) {
  umask(inherited->umask);
  for (int resource = 0; resource < RLIM_NLIMITS; resource++) setrlimit(resource, &inherited->limits[resource]);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (int number = 1; number < NSIG; number++)
    signal(number, sigismember(&inherited->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
  sigprocmask(SIG_SETMASK, &inherited->blocked, NULL);
}

/* Opens a path that does not exist. The tracer reports that, which tells Proctor which stub this run belongs to. */
static void announce(pid_t caller) {
  char path[64];
  snprintf(path, sizeof path, "/.proctor-caller/%d", caller);
  close(open(path, O_RDONLY | O_CLOEXEC));
}

/*
 * The path to execute. The caller's spelling is kept if it names the program, since a script sees it as $0.
 */
static const char *path_to_start(const struct program *program, const struct request *request) {
  char resolved[PATH_MAX];
  bool is_same = realpath(request->called_as, resolved) && !strcmp(resolved, program->path);
  return is_same ? request->called_as : program->path;
}

void become_program(const struct program *program, struct request *request) {
  setsid();
  int file = program->is_secret ? fcntl(program->file, F_DUPFD, SPARE_FILES) : -1;
  if (file >= 0) fcntl(file, F_SETFD, fcntl(program->file, F_GETFD));
  take_files(request);
  if (unshare(CLONE_NEWNS)) fail("creating a namespace");
  if (program->is_secret) complete_proc();
  lend_terminal();
  drop_capabilities();
  if (chdir(request->folder)) fail(request->folder);
  announce(request->caller);
  inherit(&request->inherited);

  if (program->is_secret) syscall(SYS_execveat, file, "", request->arguments, safe_variables(request), AT_EMPTY_PATH);
  else execve(path_to_start(program, request), request->arguments, request->variables);
  fail(request->called_as);
}
