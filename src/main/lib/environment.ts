/** An environment for another program: without the key, what goes with it, and what is `withheld`. */
export function withoutKey(
  env: NodeJS.ProcessEnv,
  withheld: (name: string, value: string) => boolean,
): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const isKey = /^(ANTHROPIC_|CLAUDE_CODE_OAUTH_TOKEN$)/i.test(name);
    if (value !== undefined && !isKey && !withheld(name, value)) kept[name] = value;
  }
  return kept;
}
