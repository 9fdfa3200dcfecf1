#pragma once

/* Prints what failed and why, and exits. */
_Noreturn void fail(const char *what);

/* Moves this process into new user, mount and network namespaces, keeping its user and groups. */
void create_namespaces(void);
/* The same with a user namespace and the given kinds, such as CLONE_NEWNS. */
void unshare_as_same_user(int kinds);
void enter_namespaces(const char *pid);
/*
 * Drops all capabilities, so this process can neither unmount anything nor inspect one that still has them.
 */
void drop_capabilities(void);

/* Brings loopback up and makes every IPv4 address local, so that any of them can be listened on. */
void configure_loopback(void);
