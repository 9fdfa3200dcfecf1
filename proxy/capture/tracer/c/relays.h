// An MCP relay may make its server's trapped calls wait while the recorder takes note of a tool call. The
// server can then be sent the call at once. proxy/mcp/server-gate.ts is the relay's end.
#pragma once
#include "call.h"

/**
 * The relay gives orders by `fchmod` on this descriptor, which is never open. Mode 0 opens the gate, others
 * close it.
 */
#define RELAY_DESCRIPTOR 0x70726f63

verdict on_relay_order(struct process *relay, bool closes);
void inherit_relay(struct process *process);
bool waits_for_relay(const struct process *process);
void note_server_write(const struct process *process, const char *path);
void note_relay_end(struct process *process);
/** Lets the calls go on that were waiting for a relay that has since opened or ended. */
void readmit_after_relays(void);
