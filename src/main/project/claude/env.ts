/** These steer Claude Code itself, its key and its endpoint. They mean nothing to a command. */
const FOR_CLAUDE_CODE =
  /^(ANTHROPIC_|CLAUDE_|CLAUDECODE$|MCP_(TOOL_)?TIMEOUT$|MAX_(THINKING|MCP_OUTPUT)_TOKENS$|API_TIMEOUT_MS$|BASH_(DEFAULT|MAX)_(TIMEOUT_MS|OUTPUT_LENGTH)$|ENABLE_TOOL_SEARCH$|USE_BUILTIN_RIPGREP$|DISABLE_(AUTOUPDATER|BUG_COMMAND|COST_WARNINGS|ERROR_REPORTING|NON_ESSENTIAL_MODEL_CALLS|PROMPT_CACHING|TELEMETRY)$)/i;

/** The `env` of one of Claude Code's settings files, as far as it is meant for commands. */
export function variablesOf(
  env: Record<string, unknown>,
  path: string,
  problems: string[],
): Record<string, string> {
  const variables = Object.entries(env).flatMap(([name, value]) => {
    if (FOR_CLAUDE_CODE.test(name)) return [];
    const isPlain = ['string', 'number', 'boolean'].includes(typeof value);
    if (/^[A-Za-z_]\w*$/.test(name) && isPlain && !String(value).includes('\0')) {
      return [[name, String(value)] as const];
    }
    problems.push(
      `${JSON.stringify(name)} in the env of ${path} was left out: it needs a plain name, and text for a value.`,
    );
    return [];
  });
  return Object.fromEntries(variables);
}
