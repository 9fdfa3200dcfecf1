#include "relays.h"
#include "gate.h"
#include "settings.h"

static bool has_opened;

/** The nearest relay that a process descends from. */
static struct process *relay_above(const struct process *process) {
  struct process *relay = process->relay ? known_process(process->relay) : NULL;
  // A "relay" that is younger than this process is another process that reused the pid.
  return relay && relay->serial < process->serial ? relay : NULL;
}

static void open_gate(struct process *relay) {
  has_opened |= relay->gate_is_closed;
  relay->gate_is_closed = false;
}

verdict on_relay_order(struct process *relay, bool closes) {
  relay->is_relay = true;
  // Refuse to close if the server has opened a workspace file for writing: those writes cannot be trapped.
  if (closes && relay->server_writes) return EBUSY;
  if (closes) relay->gate_is_closed = true;
  else open_gate(relay);
  return PRETEND_SUCCESS;
}

void inherit_relay(struct process *process) {
  const struct process *parent = known_process(process->parent);
  if (parent) process->relay = parent->is_relay ? parent->pid : parent->relay;
}

bool waits_for_relay(const struct process *process) {
  const struct process *relay = relay_above(process);
  return relay && (relay->gate_is_closed || waits_for_relay(relay));
}

void note_server_write(const struct process *process, const char *path) {
  for (struct process *relay = relay_above(process); relay; relay = relay_above(relay))
    relay->server_writes |= is_within(settings.workspace, path);
}

void note_relay_end(struct process *process) { open_gate(process); }

void readmit_after_relays(void) {
  if (!has_opened) return;
  has_opened = false;
  readmit();
}
