// Connections, datagrams, DNS queries and requests to HTTP proxies.
#include "dns.h"
#include "endpoint.h"
#include "guards.h"
#include "holds.h"
#include "memory.h"
#include "repeats.h"
#include "restart.h"
#include <poll.h>
#include <sys/socket.h>

#define DNS_PORT 53
#define MAX_MESSAGES 1024
#define MAX_ANSWER 4096

/**
 * What a socket is connected to. close(2) is not trapped, so a mark may be stale and data is parsed strictly.
 */
enum mark { UNWATCHED, TO_RESOLVER, MAYBE_TO_PROXY };

static enum mark mark_of(const struct task *task, int fd) {
  return (unsigned)fd < WATCHED_SOCKETS ? task->process->sockets[fd] : UNWATCHED;
}

static void set_mark(struct task *task, int fd, enum mark mark) {
  if ((unsigned)fd < WATCHED_SOCKETS) task->process->sockets[fd] = mark;
}

/** Checks a connection with no host name against the names whose DNS answers the tracer did not see. */
static const struct guard *guard_on_unanswered(struct task *task, const struct endpoint *endpoint) {
  const char *address = endpoint->address, *host;
  bool is_own = !strcmp(address, "127.0.0.1") || !strcmp(address, "::1");
  if (endpoint->host || is_own || endpoint->port <= 0 || endpoint->port == DNS_PORT) return NULL;
  bool is_in_doubt = task->process->has_unseen_query;
  for (size_t at = 0; (host = next_unanswered(address, &at)); is_in_doubt = true) {
    const struct guard *guard = guard_on_connection(address, host, endpoint->port);
    if (guard) return guard;
  }
  if (is_in_doubt && is_first_time(task, "unanswered")) {
    report_gap(task->process->pid, "network",
               "The answer to a DNS query could not be read, so a connection lacks its host name");
  }
  return NULL;
}

static verdict admit_endpoint(struct task *task, const struct endpoint *endpoint, bool is_news) {
  struct record record = {.type = RECORD_CONNECT,
                          .outcome = endpoint->outcome,
                          .pid = task->process->pid,
                          .number = endpoint->port,
                          .texts = {endpoint->address, endpoint->protocol, endpoint->host}};
  const struct guard *guard = guard_on_connection(endpoint->address, endpoint->host, endpoint->port);
  if (!guard) guard = guard_on_unanswered(task, endpoint);
  if (guard) return refuse(task, &record, guard);
  if (is_news) report(&record);
  return ALLOW;
}

verdict on_connect(struct task *task, int fd, uint64_t address, size_t length) {
  struct endpoint endpoint;
  if (connections_are_held()) return DEFER;
  set_mark(task, fd, UNWATCHED);
  if (!read_endpoint(task, fd, address, length, &endpoint)) return ALLOW;
  if (strcmp(endpoint.protocol, "udp")) task->last_connected = socket_number(task, fd);
  task->process->has_unseen_query |= endpoint.port == DNS_PORT;
  if (endpoint.port == DNS_PORT) set_mark(task, fd, TO_RESOLVER);
  else if (!strcmp(endpoint.protocol, "tcp")) set_mark(task, fd, MAYBE_TO_PROXY);
  return admit_endpoint(task, &endpoint, true);
}

static verdict admit_query(struct task *task, const uint8_t *data, size_t size) {
  char host[HOST_SIZE];
  // Over TCP, two bytes of length come first.
  if (size > 2 && !read_query(data, size, host)) data += 2, size -= 2;
  if (!read_query(data, size, host)) return ALLOW;
  struct record record = {
      .type = RECORD_DNS, .outcome = OUTCOME_UNKNOWN, .pid = task->process->pid, .texts = {host}};
  const struct guard *guard = guard_on_connection(host, NULL, -1);
  task->process->has_unseen_query = false;
  if (!guard) expect_answer(data, size);
  // One lookup is several queries: for both address families, and again after a failure.
  if (!is_first_time(task, host)) return guard ? EACCES : ALLOW;
  if (guard) return refuse(task, &record, guard);
  report(&record);
  return ALLOW;
}

static verdict admit_payload(struct task *task, int fd, uint64_t data, size_t size) {
  char start[512] = "";
  struct endpoint endpoint;
  if (size >= sizeof start) size = sizeof start - 1;
  if (!read_memory(task, data, start, size)) return ALLOW;
  if (mark_of(task, fd) == TO_RESOLVER) return admit_query(task, (const uint8_t *)start, size);
  if (read_proxy_request(start, &endpoint)) return admit_endpoint(task, &endpoint, true);
  set_mark(task, fd, UNWATCHED);
  return ALLOW;
}

static verdict admit_destination(struct task *task, int fd, uint64_t address, size_t length) {
  struct endpoint endpoint;
  char name[PATH_SIZE + 32];
  if (!address || !read_endpoint(task, fd, address, length, &endpoint)) return ALLOW;
  set_mark(task, fd, endpoint.port == DNS_PORT ? TO_RESOLVER : UNWATCHED);
  snprintf(name, sizeof name, "%s %s %d", endpoint.protocol, endpoint.address, endpoint.port);
  return admit_endpoint(task, &endpoint, is_first_time(task, name));
}

verdict on_send(struct task *task, int fd, uint64_t data, size_t size, uint64_t address, size_t length) {
  verdict result = admit_destination(task, fd, address, length);
  return result == ALLOW && mark_of(task, fd) != UNWATCHED ? admit_payload(task, fd, data, size) : result;
}

verdict on_send_messages(struct task *task, int fd, uint64_t messages, size_t count) {
  verdict result = ALLOW;
  for (size_t i = 0; i < count && i < MAX_MESSAGES && result == ALLOW; i++) {
    struct msghdr message;
    struct iovec part;
    if (!read_memory(task, messages + i * sizeof(struct mmsghdr), &message, sizeof message)) break;
    result = admit_destination(task, fd, (uintptr_t)message.msg_name, message.msg_namelen);
    if (result != ALLOW || mark_of(task, fd) == UNWATCHED || !message.msg_iovlen) continue;
    if (read_memory(task, (uintptr_t)message.msg_iov, &part, sizeof part)) {
      result = admit_payload(task, fd, (uintptr_t)part.iov_base, part.iov_len);
    }
  }
  return result;
}

/**
 * Buffers that are about to receive DNS answers. Used where the tracer cannot copy a socket, as in Docker.
 */
static struct delivery {
  pid_t tid;
  uint64_t buffer;
  size_t size;
} deliveries[32];

void read_delivered_answers(struct task *task) {
  for (struct delivery *each = deliveries; each < deliveries + COUNT(deliveries); each++) {
    if (each->tid != task->tid) continue;
    uint8_t answer[MAX_ANSWER];
    if (read_memory(task, each->buffer, answer, each->size)) learn_from_answer(answer, each->size);
    each->tid = 0;
  }
}

static void expect_delivery(const struct task *task, uint64_t buffer, size_t size) {
  static size_t count;
  deliveries[count++ % COUNT(deliveries)] =
      (struct delivery){task->tid, buffer, size < MAX_ANSWER ? size : MAX_ANSWER};
}

/** Peeks at a DNS answer without consuming it. Resolvers poll before they receive, so it is already there. */
verdict on_receive(struct task *task, int fd, uint64_t buffer, size_t capacity) {
  if (mark_of(task, fd) != TO_RESOLVER) return ALLOW;
  int socket = borrow_descriptor(task->process, fd);
  if (socket < 0) {
    expect_delivery(task, buffer, capacity);
    return ALLOW;
  }
  // Peek only if data is ready: recv would consume a pending error, such as a refused query.
  struct pollfd state = {socket, POLLIN, 0};
  uint8_t answer[MAX_ANSWER];
  bool is_ready = poll(&state, 1, 0) == 1 && state.revents == POLLIN;
  ssize_t size = is_ready ? recv(socket, answer, sizeof answer, MSG_PEEK | MSG_DONTWAIT) : 0;
  if (size > 0) learn_from_answer(answer, size);
  close(socket);
  return ALLOW;
}
