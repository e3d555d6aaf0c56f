/**
 * With these, git and ssh fail where they would ask for a password or about a host, on the terminal
 * or in a dialog. Credential helpers and ssh-agent still answer.
 */
export const NO_GIT_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: 'false',
  SSH_ASKPASS: 'false',
  SSH_ASKPASS_REQUIRE: 'force',
  GCM_INTERACTIVE: 'never',
};
