/** Judge files that `--judges` knows by name. */
export const BUILT_IN_PANELS: Record<string, string> = {
  "three-families": `judges:
  - model: gpt-5.1
    baseUrl: https://api.openai.com/v1
    apiKeyEnv: OPENAI_API_KEY
    copies: 3
  - model: claude-sonnet-4-5
    baseUrl: https://api.anthropic.com/v1
    apiKeyEnv: ANTHROPIC_API_KEY
    copies: 3
  - model: gemini-2.5-pro
    baseUrl: https://generativelanguage.googleapis.com/v1beta/openai
    apiKeyEnv: GEMINI_API_KEY
    copies: 3
`,
  "claude-code": "judges: [{ preset: claude-code, copies: 3 }]\n",
  codex: "judges: [{ preset: codex, copies: 3 }]\n",
};
