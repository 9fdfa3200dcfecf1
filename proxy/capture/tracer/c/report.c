#include "report.h"
#include <stdarg.h>
#include <sys/socket.h>

#define BATCH_BYTES (64 * 1024)
// A lone event is sent almost at once. A steady stream is sent in fewer batches, which costs the recorder
// less.
#define IDLE_DELAY_MS 2
#define BUSY_DELAY_MS 25

/** Followed by the rule and the texts, each ended by a zero byte. */
struct header {
  uint32_t length;
  uint8_t type, outcome;
  uint16_t flags;
  int32_t pid, number;
  double time;
};

static int recorder = -1, timer;
static char *batch;
static size_t used, capacity;
static double last_sent;
/** The latest record, and where it is in the batch. */
static struct {
  struct header header;
  size_t start;
} last;

int report_start(int socket) {
  recorder = socket;
  return timer = create_timer();
}

bool is_reporting(void) { return recorder >= 0; }

static void append(const void *bytes, size_t length) {
  if (used + length > capacity) batch = resize(batch, capacity = 2 * (used + length));
  memcpy(batch + used, bytes, length);
  used += length;
}

static void append_text(const char *text) { append(text, strlen(text) + 1); }

static void schedule_flush(void) {
  set_timer(timer, now() - last_sent < BUSY_DELAY_MS ? BUSY_DELAY_MS : IDLE_DELAY_MS);
}

static void begin_record(const struct record *record, long long microseconds) {
  last.start = used;
  last.header = (struct header){.type = record->type,
                                .outcome = record->outcome,
                                .flags = record->flags,
                                .pid = record->pid,
                                .number = record->number,
                                .time = microseconds / 1e3};
  append(&last.header, sizeof last.header);
  append_text(record->rule ? record->rule : "");
}

/** Joins the earlier reads, if nothing came between. */
static void append_read(const struct record *read, long long microseconds) {
  if (!used || last.header.type != RECORD_READS)
    begin_record(&(struct record){.type = RECORD_READS}, microseconds);
  // The time in milliseconds as JSON has it, with no zeros at the end of the fraction.
  char head[48], *end = head + sizeof head, *start = end;
  *--start = 0;
  for (int digits = 0; microseconds; microseconds /= 10) {
    if (*start || microseconds % 10 || digits >= 3) *--start = '0' + microseconds % 10;
    if (++digits == 3 && *start) *--start = '.';
  }
  *--start = ' ';
  for (pid_t pid = read->pid; pid; pid /= 10) *--start = '0' + pid % 10;
  *--start = '0' + read->outcome;
  *--start = '0' + (read->type == RECORD_LIST);
  append(start, end - start);
  append_text(read->texts[0]);
}

void report(const struct record *record) {
  if (!is_reporting()) return;
  if (!used) schedule_flush();

  long long microseconds = now() * 1000;
  if ((record->type == RECORD_READ || record->type == RECORD_LIST) && !record->flags && !record->rule) {
    append_read(record, microseconds);
  } else {
    begin_record(record, microseconds);
    for (size_t i = 0; i < COUNT(record->texts) && record->texts[i]; i++) append_text(record->texts[i]);
    for (size_t i = 0; record->list && i < record->list->count; i++) append_text(record->list->items[i]);
  }
  last.header.length = used - last.start;
  memcpy(batch + last.start, &last.header.length, sizeof last.header.length);

  if (used >= BATCH_BYTES) report_flush();
}

void report_gap(pid_t pid, const char *channels, const char *format, ...) {
  char reason[PATH_MAX + 512];
  va_list values;
  va_start(values, format);
  vsnprintf(reason, sizeof reason, format, values);
  va_end(values);
  report(&(struct record){
      .type = RECORD_GAP, .outcome = OUTCOME_UNKNOWN, .pid = pid, .texts = {reason, channels}});
}

// Waits while the socket is full. No call is answered meanwhile, so a slow recorder loses nothing.
void report_flush(void) {
  for (size_t sent = 0; sent < used;) {
    ssize_t length = send(recorder, batch + sent, used - sent, MSG_NOSIGNAL);
    if (length < 0 && errno != EINTR) break; // The main loop notices that the recorder has gone.
    if (length > 0) sent += length;
  }
  if (used) last_sent = now();
  used = 0;
}

void report_stop(void) {
  report_flush();
  recorder = -1;
}
