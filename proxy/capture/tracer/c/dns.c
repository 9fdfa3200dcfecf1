#include "dns.h"
#include "set.h"
#include <arpa/inet.h>
#include <ctype.h>

enum { HEADER = 12, IS_ANSWER = 0x80, OPCODE = 0x78, POINTER = 0xc0, TYPE_A = 1, TYPE_AAAA = 28 };

/** A hash table from address to host name. On a collision the newer entry wins. */
static struct known_host {
  char address[INET6_ADDRSTRLEN], host[HOST_SIZE];
} known[1024];

static struct known_host *place_of(const char *address) { return &known[hash_text(address) % COUNT(known)]; }

static bool is_known(const char *address) { return !strcmp(place_of(address)->address, address); }

static void remember(const char *address, const char *host) {
  strcpy(place_of(address)->address, address);
  strcpy(place_of(address)->host, host);
}

static unsigned number_at(const uint8_t *bytes) { return bytes[0] << 8 | bytes[1]; }

/** Returns where the question ends, or 0 if the message does not have exactly one. */
static size_t read_question(const uint8_t *message, size_t size, char *host) {
  if (size < HEADER || (message[2] & OPCODE) || number_at(message + 4) != 1) return 0;
  size_t at = HEADER, used = 0;
  while (at < size && message[at]) {
    size_t length = message[at++];
    if (length > 63 || at + length > size || used + length + 2 > HOST_SIZE) return 0;
    if (used) host[used++] = '.';
    for (; length; length--, at++) host[used++] = isgraph(message[at]) ? tolower(message[at]) : '?';
  }
  host[used] = 0;
  return used && at + 5 <= size ? at + 5 : 0;
}

bool read_query(const uint8_t *message, size_t size, char *host) {
  return read_question(message, size, host) && !(message[2] & IS_ANSWER);
}

/** The latest queries for addresses. An answered one has no type. */
static struct question {
  unsigned type;
  char host[HOST_SIZE];
} unanswered[256];

static void settle(const char *host, unsigned type) {
  for (struct question *each = unanswered; each < unanswered + COUNT(unanswered); each++) {
    if (each->type == type && !strcmp(each->host, host)) each->type = 0;
  }
}

void expect_answer(const uint8_t *message, size_t size) {
  static size_t count;
  struct question question;
  size_t end = read_question(message, size, question.host);
  if (!end) return;
  question.type = number_at(message + end - 4);
  settle(question.host, question.type);
  unanswered[count++ % COUNT(unanswered)] = question;
}

const char *next_unanswered(const char *address, size_t *at) {
  unsigned type = strchr(address, ':') ? TYPE_AAAA : TYPE_A;
  while (*at < COUNT(unanswered)) {
    const struct question *each = &unanswered[(*at)++];
    if (each->type == type) return each->host;
  }
  return NULL;
}

void learn_from_answer(const uint8_t *message, size_t size) {
  char host[HOST_SIZE], address[INET6_ADDRSTRLEN];
  size_t at = read_question(message, size, host);
  if (!at || !(message[2] & IS_ANSWER)) return;
  unsigned asked = number_at(message + at - 4);
  for (unsigned left = number_at(message + 6); left; left--) {
    while (at < size && message[at] && message[at] < POINTER) at += message[at] + 1;
    at += at < size && message[at] ? 2 : 1;
    if (at + 10 > size) return;
    unsigned type = number_at(message + at), length = number_at(message + at + 8);
    const uint8_t *data = message + at + 10;
    if ((at += 10 + length) > size) return;
    int family = type == TYPE_A && length == 4 ? AF_INET : type == TYPE_AAAA && length == 16 ? AF_INET6 : 0;
    if (family && inet_ntop(family, data, address, sizeof address)) remember(address, host);
  }
  settle(host, asked);
}

static void learn_from_hosts_file(void) {
  FILE *hosts = open_lines(AT_FDCWD, "/etc/hosts");
  if (!hosts) return;
  for (char line[1024], address[INET6_ADDRSTRLEN], host[HOST_SIZE]; fgets(line, sizeof line, hosts);) {
    line[strcspn(line, "#")] = 0;
    if (sscanf(line, "%45s %255s", address, host) == 2 && !is_known(address)) remember(address, host);
  }
  fclose(hosts);
}

const char *host_of(const char *address) {
  static bool has_read_hosts_file;
  if (!has_read_hosts_file) learn_from_hosts_file();
  has_read_hosts_file = true;
  return is_known(address) ? place_of(address)->host : NULL;
}
