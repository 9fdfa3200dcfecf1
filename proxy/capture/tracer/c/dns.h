// Host names, from the DNS messages that traced processes exchange.
#pragma once
#include "base.h"

#define HOST_SIZE 256

/** The name that a query asks about. False if the bytes are not a query. */
bool read_query(const uint8_t *message, size_t size, char *host);
/** Notes a query that went out, until its answer is seen. */
void expect_answer(const uint8_t *message, size_t size);
/**
 * Iterates over the queried names whose answers were not seen and could have held this address. Null at the
 * end.
 */
const char *next_unanswered(const char *address, size_t *at);
void learn_from_answer(const uint8_t *message, size_t size);
/** The name that last led to the address, by DNS or /etc/hosts, or null. */
const char *host_of(const char *address);
