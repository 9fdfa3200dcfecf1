#pragma once

/* Prints what failed and why, and exits. */
_Noreturn void fail(const char *what);

/* Moves this process into new user, mount and network namespaces, keeping its user and groups. */
void create_namespaces(void);
void enter_namespaces(const char *pid);

/* Brings loopback up and makes every IPv4 address local, so that any of them can be listened on. */
void configure_loopback(void);
