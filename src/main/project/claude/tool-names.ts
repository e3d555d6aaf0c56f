/** Where Claude Code's names differ from Kumiki's: the present one, then earlier ones. */
export const CLAUDE_NAMES = new Map([
  ['bash', ['Bash']],
  ['bash_job', ['TaskOutput', 'BashOutput']],
  ['read', ['Read']],
  ['write', ['Write']],
  ['edit', ['Edit', 'MultiEdit']],
  ['glob', ['Glob']],
  ['grep', ['Grep']],
  ['web_fetch', ['WebFetch']],
  ['SpawnTeammate', ['Agent', 'Task']],
  ['AskUser', ['AskUserQuestion']],
  ['SubmitPlan', ['ExitPlanMode']],
]);
