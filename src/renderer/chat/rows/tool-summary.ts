import { plural } from '../../../shared/format';
import { readOutputOf } from './read-output';
import { fieldOf, pathOf, inputText } from './tool-input';

export interface ToolSummary {
  verb: string;
  /** What it acted on. */
  subject?: string;
  /** The subject is a path, a pattern or a command. */
  isCode?: boolean;
  /** What came of it, such as "7 matches". */
  outcome?: string;
}

function found(output: string | undefined, one: string, many: string): string | undefined {
  if (output === undefined) return undefined;
  if (/^no (matches|files)/i.test(output) || output.trim() === '') return `no ${many}`;
  const count = output.split('\n').filter((line) => line && !/^(Found \d|\[)/.test(line)).length;
  return `${count} ${count === 1 ? one : many}`;
}

/** Lines of context are no matches. */
function matchesFound(input: unknown, output: string | undefined): string | undefined {
  if (fieldOf(input, 'files_only')) return found(output, 'file', 'files');
  const isMatch = (line: string): boolean => /([:-])\d+\1/.exec(line)?.[1] === ':';
  const matches = fieldOf(input, 'context')
    ? output?.split('\n').filter(isMatch).join('\n')
    : output;
  return found(matches, 'match', 'matches');
}

function partRead(input: unknown, output: string | undefined): string | undefined {
  const range = output && fieldOf(input, 'view_range') ? readOutputOf(output).range : undefined;
  return range && `lines ${range.join('–')}`;
}

const TASK_VERBS = new Map([
  ['completed', ['Complete', 'Completed']],
  ['deleted', ['Delete', 'Deleted']],
  ['in_progress', ['Start', 'Started']],
  ['pending', ['Release', 'Released']],
]);

/**
 * A call in one line. `output` is that of a call that succeeded; until then the verb is not in the
 * past tense, so that a refused write never reads as "Wrote". Claude Code's names differ from
 * Kumiki's mostly by case.
 */
export function summarize(
  { tool, input }: { tool: string; input: unknown },
  output?: string,
  worktree?: string,
): ToolSummary {
  const text = (...names: string[]): string | undefined => inputText(input, ...names);
  const words = (open: string, done: string, subject?: string): ToolSummary => ({
    verb: output === undefined ? open : done,
    subject: subject?.slice(0, 300).trim().replace(/\s+/g, ' '),
  });
  const code = (open: string, done: string, subject?: string, outcome?: string): ToolSummary => ({
    ...words(open, done, subject),
    isCode: true,
    outcome,
  });
  const task = `#${text('taskId') ?? '?'}`;

  switch (tool.toLowerCase()) {
    case 'bash':
      return fieldOf(input, 'restart') && !text('command')
        ? words('Restart', 'Restarted', 'the shell')
        : code('Run', 'Ran', text('command'));
    case 'read':
      return code('Read', 'Read', pathOf(input, worktree), partRead(input, output));
    case 'write':
      return code('Write', 'Wrote', pathOf(input, worktree));
    case 'edit':
    case 'multiedit':
    case 'notebookedit':
      return code('Edit', 'Edited', pathOf(input, worktree));
    case 'glob':
      return code('List', 'Listed', text('pattern'), found(output, 'file', 'files'));
    case 'grep':
      return code('Search', 'Searched', text('pattern'), matchesFound(input, output));
    case 'web_fetch':
    case 'webfetch':
      return code('Fetch', 'Fetched', text('url'));
    case 'websearch':
      return words('Search the web for', 'Searched the web for', text('query'));
    case 'skill':
      return code('Load the skill', 'Loaded the skill', text('name', 'skill'));
    case 'taskcreate':
      return words('Create task', 'Created task', text('subject'));
    case 'taskupdate': {
      const [open = 'Update', done = 'Updated'] = TASK_VERBS.get(text('status') ?? '') ?? [];
      const owner = text('owner');
      return { ...words(open, done, task), outcome: owner && `owner ${owner}` };
    }
    case 'taskget':
      return words('Read task', 'Read task', task);
    case 'tasklist':
      return words('List the tasks', 'Listed the tasks');
    case 'addnote':
      return words('Note', 'Noted', text('text'));
    case 'teamlist':
      return words('List the team', 'Listed the team');
    case 'teamcreate':
      return words('Create the team', 'Created the team', text('team_name'));
    case 'spawnteammate':
    case 'agent':
    case 'task':
      return { ...words('Spawn', 'Spawned', text('name', 'description')), outcome: text('role') };
    case 'requestshutdown':
      return words('Ask', 'Asked', `${text('name') ?? 'a teammate'} to shut down`);
    case 'respond':
      return fieldOf(input, 'approve')
        ? code('Approve', 'Approved', text('requestId'))
        : code('Reject', 'Rejected', text('requestId'));
    case 'submitreview': {
      const findings = fieldOf(input, 'findings');
      const count = Array.isArray(findings) ? findings.length : 0;
      const outcome = count > 0 ? plural(count, 'finding') : 'no findings';
      return {
        ...words('Submit a review', 'Submitted a review', text('summary')),
        outcome: output === undefined ? undefined : outcome,
      };
    }
    case 'submitplan':
    case 'exitplanmode':
      return words('Submit a plan', 'Submitted a plan');
    case 'askuser':
      return words('Ask you', 'Asked you', text('question'));
    case 'sendmessage':
      return words('Message', 'Messaged', text('to', 'recipient'));
    default:
      return code('Use', 'Used', tool.replace(/^mcp__(.+?)__/, '$1: '));
  }
}
