import { hash, timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";

// Any port will do, so that the viewer also works through a forwarded one.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

const digest = (text: string) => hash("sha256", text, "buffer");

export type FollowEarlierLink = (token: string, socket: Socket) => Promise<string | undefined>;

/** Host stops DNS rebinding, Origin stops other pages, and the token stops the machine's other users. */
export function guard(token: string, followEarlierLink: FollowEarlierLink): MiddlewareHandler {
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { host = "", origin, authorization } = context.req.header();
    if (!LOOPBACK_HOST.test(host)) return context.text("The viewer answers only on loopback addresses.", 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text("The viewer answers only its own page.", 403);
    const given = authorization?.match(/^Bearer (.*)/)?.[1] ?? context.req.query("token") ?? "";
    if (timingSafeEqual(digest(given), digest(token))) return next();
    // Redirect only page loads: a script's request could read the new token from the final URL.
    const opensPage =
      context.req.path === "/" && (context.req.header("sec-fetch-dest") ?? "document") === "document";
    const page = opensPage && (await followEarlierLink(given, (context.env as HttpBindings).incoming.socket));
    // The browser keeps the part after `#`, which names the page.
    if (page) return context.redirect(`${page}?token=${token}`);
    return context.text(
      "The token is missing or out of date. Reload the page, or open the URL that `proctor view` printed.",
      401,
    );
  };
}
