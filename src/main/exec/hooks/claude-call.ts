/** A call and its result as Claude Code's hooks expect to see them. */
import { resolve } from 'node:path';
import type { ToolCall, ToolOutput } from '../../../shared/agent/tool-call';
import { CLAUDE_NAMES } from '../../project/claude/tool-names';

type Input = Record<string, unknown>;

/** Kumiki's name for a field, and Claude Code's. */
const FIELDS = new Map<string, [string, string][]>([
  ['bash', [['timeout_ms', 'timeout']]],
  ['grep', [['ignore_case', '-i']]],
  ['Skill', [['name', 'skill']]],
  ['SpawnTeammate', [['role', 'subagent_type']]],
]);

export const PATH_FIELDS = ['file_path', 'path'];

/** Every name by which a matcher may mean this tool. A hook is told the first. */
export const namesOf = (tool: string): string[] => [...(CLAUDE_NAMES.get(tool) ?? []), tool];

function renamed(input: unknown, pairs: [string, string][]): Input {
  const names = new Map(pairs);
  const fields = Object.entries(typeof input === 'object' && input !== null ? input : {});
  return Object.fromEntries(
    fields.map(([key, value]) => [names.get(key) ?? key, value as unknown]),
  );
}

/** As there, the path of a file is a full one. */
export function toClaudeInput({ name, input }: ToolCall, worktree: string): Input {
  const fields = renamed(input, FIELDS.get(name) ?? []);
  if (name === 'bash' && fields.outside_sandbox) fields.dangerouslyDisableSandbox = true;
  for (const key of CLAUDE_NAMES.has(name) ? PATH_FIELDS : []) {
    const path = fields[key];
    if (typeof path === 'string') fields[key] = resolve(worktree, path);
  }
  return fields;
}

export function fromClaudeInput(tool: string, input: Input): Input {
  const { dangerouslyDisableSandbox, ...forBash } = input;
  return renamed(
    tool === 'bash' ? forBash : input,
    (FIELDS.get(tool) ?? []).map(([ours, theirs]) => [theirs, ours]),
  );
}

function textOf(content: ToolOutput): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

/** Kumiki's shell has one stream of output, so `stderr` is empty. */
export function toClaudeResponse(tool: string, input: Input, content: ToolOutput): unknown {
  const text = textOf(content);
  const filePath = input.file_path;
  switch (tool) {
    case 'bash':
      return { stdout: text, stderr: '', interrupted: false, isImage: false };
    case 'write':
    case 'edit':
      return { filePath, success: true };
    case 'read':
      return { type: 'text', file: { filePath, content: text } };
    default:
      return content;
  }
}

/** What the model gets in place of a result, from a hook's `updatedToolOutput`. */
export function fromClaudeResponse(response: unknown): string {
  if (typeof response === 'string') return response;
  if (Array.isArray(response) && response.every((block) => typeof block === 'object' && block)) {
    return textOf(response as ToolOutput);
  }
  const { stdout, stderr, file } = renamed(response, []);
  const texts = [stdout, stderr, renamed(file, []).content].filter(
    (one) => typeof one === 'string',
  );
  return texts.length > 0 ? texts.join('\n').trimEnd() : JSON.stringify(response);
}
