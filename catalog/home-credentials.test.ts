import { expect, test } from "vitest";
import { foldersAbove } from "../util/paths.js";
import { holdsUsersCredentials, LOGIN_GLOBS, mayHoldUsersCredentials } from "./home-credentials.js";

const HOME = "/home/user";

test("every folder above a login may hold one", () => {
  const logins = LOGIN_GLOBS.map((glob) =>
    `${HOME}/${glob.replace(/\*+$/, "").replaceAll("*", "x")}`.replace(/\/$/, "/x"),
  );
  const folders = logins
    .filter((login) => holdsUsersCredentials(login, HOME))
    .flatMap((login) => foldersAbove(login).map((folder) => folder || "/"));
  expect(folders).toEqual(expect.arrayContaining(["/", HOME, `${HOME}/Library`, `${HOME}/.config/x`]));
  expect(folders.filter((folder) => !mayHoldUsersCredentials(folder, HOME))).toEqual([]);
});

test.each([`${HOME}/projects/shop`, "/home/user2", "/srv/app"])("%s holds none", (folder) => {
  expect(mayHoldUsersCredentials(folder, HOME)).toBe(false);
});
