// Records for the recorder, sent in batches. ../records.ts reads them, and lists the same constants.
#pragma once
#include "base.h"

enum record_type {
  RECORD_PROCESS,
  RECORD_EXEC,
  RECORD_EXIT,
  RECORD_READ,
  RECORD_LIST,
  RECORD_WRITE,
  RECORD_DELETE,
  RECORD_CHMOD,
  RECORD_RENAME,
  RECORD_LINK,
  RECORD_CONNECT,
  RECORD_DNS,
  RECORD_GAP,
  RECORD_VERSION,
  RECORD_AGENT_STOPPED,
  RECORD_AGENT_EXITED,
  RECORD_HELD,
  RECORD_QUESTION,
  RECORD_REPLY,
  /** Made by `report` from plain reads and listings, as store/series.ts describes. */
  RECORD_READS,
};

enum outcome { OUTCOME_OK, OUTCOME_FAILED, OUTCOME_UNKNOWN };

enum { FLAG_CREATED = 1, FLAG_DIRECTORY = 2, FLAG_SYMBOLIC = 4, FLAG_PROBE = 8, FLAG_BLOCKED = 16 };

struct record {
  enum record_type type;
  enum outcome outcome;
  int flags;
  pid_t pid;
  /** A parent's pid, a wait status, a mode or a port. */
  int number;
  /** The guard that blocked the attempt. */
  const char *rule;
  /** Ends at the first null. */
  const char *texts[3];
  /** Follows `texts`. */
  const struct strings *list;
};

// What a gap may have hidden, as a list of channels.
#define MISSED_ANYTHING "*"
#define MISSED_NOTHING ""

/** Returns a descriptor that becomes readable when `report_flush` is due. */
int report_start(int socket);
void report(const struct record *record);
__attribute__((format(printf, 3, 4))) void report_gap(pid_t pid, const char *channels, const char *format,
                                                      ...);
void report_flush(void);
void report_stop(void);
bool is_reporting(void);
