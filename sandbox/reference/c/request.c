/* The wire format of a stub's request: `struct inheritance` with the descriptors, and then the strings. */
#include "isolate.h"

#include <stddef.h>

enum { MOST_TEXT_BYTES = 64 << 20 };

union attachment {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(MOST_FILES * sizeof(int))];
};

/* An abstract address has no file that could be moved or replaced. */
socklen_t socket_address(const char *name, struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  size_t length = strnlen(name, sizeof address->sun_path - 1);
  memcpy(address->sun_path + 1, name, length);
  return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

static unsigned put_texts(FILE *stream, char **texts) {
  unsigned count = 0;
  for (; texts[count]; count++) fwrite(texts[count], 1, strlen(texts[count]) + 1, stream);
  return count;
}

bool send_request(int connection, struct request *request) {
  struct inheritance *inherited = &request->inherited;
  char *texts;
  size_t size;
  FILE *stream = open_memstream(&texts, &size);
  if (!stream) return false;
  put_texts(stream, (char *[]){request->folder, request->called_as, NULL});
  inherited->argument_count = put_texts(stream, request->arguments);
  inherited->variable_count = put_texts(stream, request->variables);
  if (fclose(stream)) return false;
  inherited->text_bytes = size;

  size_t file_bytes = inherited->file_count * sizeof(int);
  union attachment files = {.bytes = {0}};
  files.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(file_bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(files.bytes + CMSG_LEN(0), inherited->file_numbers, file_bytes);
  struct msghdr message = {.msg_iov = &(struct iovec){inherited, sizeof *inherited},
                           .msg_iovlen = 1,
                           .msg_control = &files,
                           .msg_controllen = CMSG_SPACE(file_bytes)};
  if (sendmsg(connection, &message, MSG_NOSIGNAL) != sizeof *inherited) return false;
  for (ssize_t sent; size > 0; texts += sent, size -= sent)
    if ((sent = write(connection, texts, size)) < 0) return false;
  return true;
}

/* Takes the next `count` texts as a list. NULL if there are fewer. */
static char **take_texts(char **next, const char *end, unsigned count) {
  char **texts = count <= (size_t)(end - *next) ? calloc(count + 1, sizeof *texts) : NULL;
  for (unsigned at = 0; texts && at < count; at++) {
    char *terminator = memchr(*next, 0, end - *next);
    if (!terminator) return NULL;
    texts[at] = *next;
    *next = terminator + 1;
  }
  return texts;
}

/* Any caller can connect, so nothing in a request is trusted. */
bool receive_request(int connection, struct request *request) {
  struct inheritance *inherited = &request->inherited;
  union attachment files = {.bytes = {0}};
  struct msghdr message = {.msg_iov = &(struct iovec){inherited, sizeof *inherited},
                           .msg_iovlen = 1,
                           .msg_control = &files,
                           .msg_controllen = sizeof files};
  if (recvmsg(connection, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *inherited) return false;
  size_t file_bytes = message.msg_controllen ? files.header.cmsg_len - CMSG_LEN(0) : 0;
  if (file_bytes > sizeof request->files || inherited->file_count != (int)(file_bytes / sizeof(int))) return false;
  memcpy(request->files, files.bytes + CMSG_LEN(0), file_bytes);

  unsigned size = inherited->text_bytes;
  char *next = size <= MOST_TEXT_BYTES ? malloc(size) : NULL;
  if (!next || recv(connection, next, size, MSG_WAITALL) != (ssize_t)size) return false;
  const char *end = next + size;
  char **paths = take_texts(&next, end, 2);
  request->arguments = take_texts(&next, end, inherited->argument_count);
  request->variables = take_texts(&next, end, inherited->variable_count);
  if (!paths || !request->arguments || !request->variables) return false;
  request->folder = paths[0];
  request->called_as = paths[1];
  return true;
}
