/* Hands the server all that a program inherits, passes signals on, and ends as the program does. */
#include "isolate.h"

#include <sys/auxv.h>
#include <sys/signalfd.h>

/* Shells put their own files, such as those of `<(command)`, below this number. */
enum { HIGHEST_FILE = 255 };

static void note_inheritance(struct inheritance *inherited) {
  inherited->umask = umask(0);
  for (int resource = 0; resource < RLIM_NLIMITS; resource++) getrlimit(resource, &inherited->limits[resource]);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) sigaddset(&inherited->ignored, number);
  }
  for (int file = 0; file <= HIGHEST_FILE && inherited->file_count < MOST_FILES; file++)
    if (fcntl(file, F_GETFD) >= 0) inherited->file_numbers[inherited->file_count++] = file;
}

static void pass_on(int connection, const struct signalfd_siginfo *notice) {
  int number = notice->ssi_signo;
  /* The program has no controlling terminal, so only SIGSTOP stops it. A terminal signals a whole job. */
  bool stops = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
  bool is_for_job = stops || number == SIGCONT || notice->ssi_code == SI_KERNEL;
  unsigned char byte = (stops ? SIGSTOP : number) | (is_for_job ? TO_GROUP : 0);
  if (write(connection, &byte, 1) == 1 && stops) raise(SIGSTOP);
}

static _Noreturn void end_like(int status) {
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  int number = WTERMSIG(status);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(number, SIG_DFL);
  raise(number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  _exit(128 + number);
}

void run_stub(const char *address, char **arguments) {
  struct request request = {.folder = getcwd(NULL, 0),
                            .called_as = (char *)getauxval(AT_EXECFN),
                            .arguments = arguments,
                            .variables = environ};
  if (!request.folder || !request.called_as) fail("finding the current folder");
  note_inheritance(&request.inherited);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &request.inherited.blocked);

  struct sockaddr_un server;
  socklen_t length = socket_address(address, &server);
  int signals = signalfd(-1, &all, 0), connection = socket(AF_UNIX, SOCK_STREAM, 0);
  if (signals < 0 || connect(connection, (struct sockaddr *)&server, length) || !send_request(connection, &request))
    fail("the program cannot be reached from here");
  /*
   * Close our copies of the descriptors, so that a pipe's other end sees it when the program closes its own.
   */
  for (int at = 0; at < request.inherited.file_count; at++) close(request.inherited.file_numbers[at]);

  struct pollfd sources[] = {{connection, POLLIN, 0}, {signals, POLLIN, 0}};
  while (!sources[0].revents) {
    struct signalfd_siginfo notice;
    if (poll(sources, COUNT(sources), -1) > 0 && sources[1].revents && read(signals, &notice, sizeof notice) > 0)
      pass_on(connection, &notice);
  }
  int status;
  end_like(recv(connection, &status, sizeof status, MSG_WAITALL) == sizeof status ? status : SIGKILL);
}
