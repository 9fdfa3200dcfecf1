// The limits on a running agent: the guards from the rule files, and the network policy.
import type { Place } from "../../rules/match/globs.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { ProctorError } from "../../util/error.js";
import type { CaptureBackend, GuardRule } from "../capture/capture.js";

/**
 * Reads the guards, links and named paths from the rule files. The parser is loaded only if there are any.
 */
export async function readTaskRules(
  sources: AuditSettings["rules"] = [],
  place: Place,
  { enforce, traced }: { enforce?: boolean; traced: boolean },
): Promise<{ links?: Place["links"]; named?: string[]; guards: GuardRule[]; warnings: string[] }> {
  if (enforce && sources.length === 0)
    throw new ProctorError("--enforce needs a rule file with `forbid` rules: add --rules FILE");
  if (enforce && !traced) {
    throw new ProctorError(
      "--enforce needs the notify or ptrace back end: portable capture sees changes only afterwards",
    );
  }
  if (sources.length === 0) return { guards: [], warnings: [] };

  const [{ parseRuleFile }, { linksNamedIn, pathsNamedIn }, { guardsOf }] = await Promise.all([
    import("../../rules/rule-file.js"),
    import("../task-facts/links.js"),
    import("../guards.js"),
  ]);
  const ruleFiles = sources.map(parseRuleFile);
  const links = linksNamedIn(ruleFiles, place);
  const named = pathsNamedIn(ruleFiles, place);
  if (!enforce) return { links, named, guards: [], warnings: [] };

  const { guards, unenforced } = guardsOf(ruleFiles, { ...place, links });
  return {
    links,
    named,
    guards,
    warnings: unenforced.map(({ id, reason }) => `Rule ${id} is audited but not enforced: ${reason}`),
  };
}

interface NetworkPolicy {
  isOffline: boolean;
  allowHosts?: string[];
  /** Whether an offline agent may reach this port of the machine's loopback. */
  isShared(port: number): boolean;
}

export async function applyNetworkPolicy(
  backend: CaptureBackend,
  { isOffline, allowHosts = [], isShared }: NetworkPolicy,
) {
  if (!isOffline) {
    if (allowHosts.length > 0)
      throw new ProctorError("--allow-host needs --net offline; otherwise every host is allowed");
    return { backend };
  }
  const [{ offlineBackend }, { mayReachUrl }] = await Promise.all([
    import("../capture/offline.js"),
    import("../network/allow-list.js"),
  ]);
  return { backend: offlineBackend(backend, allowHosts, isShared), mayReach: mayReachUrl(allowHosts) };
}
