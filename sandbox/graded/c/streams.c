/*
 * Connects the program's streams through pipes. A socket would break /dev/stdin, and a file would give the
 * program a way out of the sandbox.
 */
#include "sandbox.h"

enum { CHUNK = 1 << 16 };

static const char *const NAMES[] = {"stdin", "stdout", "stderr"};
static int files[3];
static off_t input_sent;

void open_streams(int program_ends[3], struct pollfd our_ends[3]) {
  for (int at = 0; at < 3; at++) {
    bool is_input = at == STDIN_FILENO;
    int ends[2];
    files[at] = open(NAMES[at], (is_input ? O_RDONLY : O_WRONLY) | O_CREAT | O_CLOEXEC, 0600);
    if (files[at] < 0 || pipe2(ends, O_CLOEXEC)) fail(NAMES[at]);
    program_ends[at] = ends[!is_input];
    our_ends[at] = (struct pollfd){ends[is_input], is_input ? POLLOUT : POLLIN, 0};
    fcntl(our_ends[at].fd, F_SETFL, O_NONBLOCK);
  }
}

static void finish(struct pollfd *end) {
  close(end->fd);
  end->fd = -1;
}

static void feed(struct pollfd *end) {
  char chunk[CHUNK];
  ssize_t size = pread(files[STDIN_FILENO], chunk, sizeof chunk, input_sent);
  if (size > 0) size = write(end->fd, chunk, size);
  if (size > 0) input_sent += size;
  else if (size == 0 || errno != EAGAIN) finish(end);
}

static bool collect(struct pollfd *end, int file, struct amounts *used, long long limit) {
  char chunk[CHUNK];
  ssize_t size = read(end->fd, chunk, sizeof chunk);
  if (size == 0) finish(end);
  if (size <= 0) return false;
  long long left = limit ? limit - used->output_bytes : size, kept = left < size ? left : size;
  if (kept > 0 && write(file, chunk, kept) != kept) fail("keeping the output");
  used->output_bytes += size;
  return true;
}

/* Moves what can be moved without waiting, and says whether there was any output. */
bool move_streams(struct pollfd our_ends[3], struct amounts *used, long long output_limit) {
  bool moved = false;
  if (our_ends[STDIN_FILENO].fd >= 0) feed(&our_ends[STDIN_FILENO]);
  for (int at = STDOUT_FILENO; at <= STDERR_FILENO; at++)
    if (our_ends[at].fd >= 0) moved |= collect(&our_ends[at], files[at], used, output_limit);
  return moved;
}
