#define _GNU_SOURCE
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/socket.h>
#include <unistd.h>

#include "network.h"

enum { LOOPBACK_INDEX = 1 };

static void ask_kernel(struct nlmsghdr *request, const char *what) {
  struct {
    struct nlmsghdr header;
    struct nlmsgerr body;
  } reply;
  request->nlmsg_flags |= NLM_F_REQUEST | NLM_F_ACK;
  int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
  if (kernel < 0 || send(kernel, request, request->nlmsg_len, 0) < 0 || recv(kernel, &reply, sizeof reply, 0) < 0)
    fail(what);
  if ((errno = -reply.body.error)) fail(what);
  close(kernel);
}

void configure_loopback(void) {
  struct {
    struct nlmsghdr header;
    struct ifinfomsg link;
  } up = {
      .header = {.nlmsg_len = sizeof up, .nlmsg_type = RTM_NEWLINK},
      .link = {.ifi_index = LOOPBACK_INDEX, .ifi_flags = IFF_UP, .ifi_change = IFF_UP},
  };
  ask_kernel(&up.header, "bringing up loopback");

  /* ip route add local default dev lo */
  struct {
    struct nlmsghdr header;
    struct rtmsg route;
    struct rtattr device;
    int device_index;
  } everything = {
      .header = {.nlmsg_len = sizeof everything, .nlmsg_type = RTM_NEWROUTE, .nlmsg_flags = NLM_F_CREATE},
      .route = {.rtm_family = AF_INET,
                .rtm_table = RT_TABLE_LOCAL,
                .rtm_protocol = RTPROT_BOOT,
                .rtm_scope = RT_SCOPE_HOST,
                .rtm_type = RTN_LOCAL},
      .device = {.rta_len = RTA_LENGTH(sizeof(int)), .rta_type = RTA_OIF},
      .device_index = LOOPBACK_INDEX,
  };
  ask_kernel(&everything.header, "adding the local route");
}
