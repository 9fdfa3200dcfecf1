import type { EventOf, RunEvent } from "../../../trajectory/event.js";
import { type AgentEvent, type Command, succeeded } from "./steps.js";

/** Ties events to processes: by pid where the kernel gave one, else to the latest command of the call. */
export function processTable() {
  const running = new Map<number, Command>();
  // Events of a process that has not called exec yet. A shell opens redirections at that point.
  const beforeExec = new Map<number, AgentEvent[]>();
  return {
    start(command: Command): Command {
      const { pid, ppid } = command.event;
      if (pid === null) {
        command.parent = scriptAround(command);
        return command;
      }
      command.parent = running.get(pid) ?? running.get(ppid ?? -1);
      if (!succeeded(command)) return command;
      running.set(pid, command);
      for (const act of beforeExec.get(pid) ?? []) act.command = command;
      beforeExec.delete(pid);
      return command;
    },
    end({ pid, code, signal, toolCall }: EventOf<"exit">): void {
      if (pid === null) return;
      for (let each = running.get(pid); each?.event.pid === pid; each = each.parent)
        if (each.event.toolCall === toolCall)
          Object.assign(each, { exitCode: signal ? 1 : code, wasKilled: Boolean(signal) });
      running.delete(pid);
      beforeExec.delete(pid);
    },
    place<Event extends RunEvent>(act: AgentEvent<Event>): AgentEvent<Event> {
      const { pid } = act.event;
      act.command = pid === null ? act.step.commands.at(-1) : running.get(pid);
      if (pid !== null && !act.command) {
        const waiting = beforeExec.get(pid) ?? [];
        waiting.push(act);
        beforeExec.set(pid, waiting);
      }
      return act;
    },
  };
}

/**
 * The script that a logged command ran in. Importers expand the scripts that a log shows, so a command that
 * the agent did not type belongs to the latest script.
 */
function scriptAround({ step, event }: Command): Command | undefined {
  const previous = step.commands.at(-1);
  const script = previous?.parent ?? previous;
  const name = script?.file?.split("/").at(-1);
  if (!script || !name) return undefined;
  const rest = step.text.slice(step.text.indexOf(name) + name.length);
  return event.argv.every((word) => rest.includes(word)) ? undefined : script;
}
