// Whose files a program takes code from. The shim has the same rule in runtime-shim/support/posix.c, and
// test/verdict/agreement.test.js holds the two together. On Windows only the shim judges.
import { execFileSync } from "node:child_process";
import { constants, type Stats } from "node:fs";

const { S_IWGRP, S_IWOTH } = constants;

export type Trust = (stats: Stats) => boolean;

/** What the programs of a user accept: that which no other ordinary user could have written. */
export function trustOf(user = process.geteuid?.()): Trust {
  if (user === undefined) return () => true;
  return ({ uid, gid, mode }) =>
    (uid === 0 || uid === user) && !(mode & S_IWOTH) && (!(mode & S_IWGRP) || gid === 0 || gid === privateGroup(user));
}

const privateGroups = new Map<number, number | undefined>();

/** Many systems give each user a group of their own, and then let that group write by default. */
function privateGroup(user: number): number | undefined {
  if (!privateGroups.has(user)) {
    const [name, , , id = ""] = lookUp("passwd", String(user));
    const [groupName, , , members = ""] = name ? lookUp("group", id) : [];
    const isPrivate = name && groupName === name && members.split(",").every((each) => each === "" || each === name);
    privateGroups.set(user, isPrivate ? Number(id) : undefined);
  }
  return privateGroups.get(user);
}

/** The fields of an entry, from wherever the system keeps them, such as LDAP. None if there is no such entry. */
function lookUp(database: "passwd" | "group", id: string): string[] {
  try {
    return execFileSync("/usr/bin/getent", [database, id], { encoding: "utf8", stdio: "pipe" }).trimEnd().split(":");
  } catch {
    return [];
  }
}
