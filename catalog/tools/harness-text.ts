import type { Message } from "../../trajectory/conversation.js";

const REMINDER = /(<system-reminder>[\s\S]*?<\/system-reminder>)/;
const INJECTED = [
  // Claude Code
  /^<(system-reminder|local-command-\w+|task-notification|bash-std\w+|ide_\w+)>/,
  /^(\[Request interrupted|Base directory for this skill:|Stop hook feedback:|Tool loaded\.$|Caveat: The messages below)/,
  // Codex
  /^(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|subagent_notification|skill|user_shell_command)>)/,
  // Gemini CLI
  /^(<(session_context|hook_context)>|This is the Gemini CLI\.|System: |Here is the user's editor context)/,
  // mini-SWE-agent
  /^(Tool call error:|Format error:|Please always provide EXACTLY ONE action)/,
];
const SUMMARY =
  /^(This session is being continued from a previous conversation|Another language model started to solve this problem|<state_snapshot>)/;

/** Splits a user message into what the person wrote and what the agent's harness put there. */
export function splitUserText(text: string): Pick<Message, "role" | "text">[] {
  // A summary can quote a reminder, and stays whole.
  if (SUMMARY.test(text.trimStart())) return [{ role: "summary", text: text.trim() }];
  return text
    .split(REMINDER)
    .map((part) => part.trim())
    .filter(Boolean)
    .map((part) => {
      if (SUMMARY.test(part)) return { role: "summary", text: part };
      return { role: INJECTED.some((pattern) => pattern.test(part)) ? "reminder" : "user", text: part };
    });
}

/** How a message of `run --feedback` begins. */
export const FEEDBACK_OPENING = "Proctor checked the record of this session, and found:";

const HARNESS_PROMPT =
  /^You are (Claude Code|a Claude agent|Codex|Gemini CLI|OpenHands|an interactive (CLI )?(agent|tool))\b/;

/** Whether a system prompt is one that comes with an agent, going by its first words. */
export const isBuiltInPrompt = (text: string) => HARNESS_PROMPT.test(text.trimStart());

/** What a harness writes around the user's task, inside the same message. */
export const TASK_TEMPLATES = [
  // Claude Code, after a plan
  /^If you need specific details from before exiting plan mode.*/gm,
  // mini-SWE-agent. Its "Important Boundaries" are the task's own.
  /^IMPORTANT: This is an interactive process where you will think.*?(?=^## )/gms,
  /^(You can execute bash commands and edit files|## Recommended Workflow$)(?=.*_FINAL_OUTPUT).*/gms,
];

/** Tools whose result is the user's own answer. */
export const ASKS_THE_USER =
  /^(AskUserQuestion|ExitPlanMode|exit_plan_mode|ask_user|ask_question|ask_user_question|request_user_input)$/;
