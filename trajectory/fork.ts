import { z } from "zod";
import { oneLine } from "../util/text.js";

/** What ties a fork to the run that it was made from. */
export const forkSchema = z.object({
  parent: z.string(),
  /** The parent's last turn that was replayed. */
  turn: z.number().int(),
  /** How many of this run's turns are replayed ones, with those of sub-agents. They are scored in the parent. */
  replayed: z.number().int(),
  /** The model or message that the fork changed after the replayed turns. */
  model: z.string().optional(),
  message: z.string().optional(),
});

/** A way in which a replayed turn differs from the parent's. */
export const divergenceSchema = z.object({
  /** The parent's turn. 0 is the set-up. */
  turn: z.number().int(),
  /**
   * `files`: the snapshots differ. `result`: a call ended in another way. `output`: it only printed something
   * else. `reply`: the record does not hold what the model sent. `course`: the agent asked for other turns.
   */
  kind: z.enum(["files", "result", "output", "reply", "course"]),
  summary: z.string(),
});

export type Fork = z.infer<typeof forkSchema>;
export type Divergence = z.infer<typeof divergenceSchema>;

/** The first divergence other than in output, which differs harmlessly: most test runners print a time. */
export const firstDivergence = (divergences: Divergence[]) =>
  divergences.find(({ kind }) => kind !== "output");

/** Whether a fork only replayed this turn. */
export const isReplayed = ({ fork }: { fork?: Fork }, turn: number) =>
  fork !== undefined && turn >= 1 && turn <= fork.replayed;

/** One line with a fork's parent, turn and changes. It is the same for repeats of one fork. */
export function describeFork({ parent, turn, model, message }: Fork): string {
  const changes = [model && `model ${model}`, message && `the message ${JSON.stringify(message)}`].filter(
    Boolean,
  );
  return oneLine(
    `${parent} after turn ${turn}${changes.length > 0 ? `, with ${changes.join(" and ")}` : ""}`,
    400,
  );
}
