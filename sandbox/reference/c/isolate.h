#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../proxy/network/c/network.h"
#include "../../c/mounts.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Older C libraries lack this. */
enum { NR_PIDFD_OPEN = 434 };

enum { MOST_FILES = 64 };

struct program {
  /* A secret program runs from `file`, which is in memory. It is told that `path` is its own file. */
  bool is_secret;
  int file;
  const char *path;
};

/* What a process inherits, apart from its arguments, variables and open files. It is sent as raw bytes. */
struct inheritance {
  mode_t umask;
  sigset_t ignored, blocked;
  struct rlimit limits[RLIM_NLIMITS];
  int file_count, file_numbers[MOST_FILES];
  unsigned argument_count, variable_count, text_bytes;
};

/* A stub's request to run the program once. */
struct request {
  struct inheritance inherited;
  pid_t caller;
  int files[MOST_FILES];
  char *folder, *called_as, **arguments, **variables;
};

/* request.c. After the request, the stub sends a byte for each signal, and gets one wait status back. */
enum { TO_GROUP = 0x80 };
socklen_t socket_address(const char *name, struct sockaddr_un *address);
bool send_request(int connection, struct request *request);
bool receive_request(int connection, struct request *request);

/* stub.c: what callers start in place of the program. */
_Noreturn void run_stub(const char *address, char **arguments);

/* server.c: returns once the server listens. It ends when this process does. */
void start_server(const char *address, const struct program *program, const struct view *view);

/* program.c: replaces this process with the program, set up as the request describes. */
_Noreturn void become_program(const struct program *program, struct request *request);

/* proc.c: the server lays a secret program's /proc out once, and each run completes it. */
void lay_out_proc(const char *own_path);
void complete_proc(void);
