import { basename, join } from 'node:path';
import { z } from 'zod';
import {
  nameField,
  orProblem,
  readInside,
  readProjectFile,
  sortedNames,
  splitFrontMatter,
} from './files';

export interface Role {
  name: string;
  description: string;
  prompt: string;
  model?: string;
  /** By the names that the model sees. */
  tools?: string[];
  disallowedTools?: string[];
}

/** Claude Code's short names for models. */
const MODEL_ALIASES = new Map([
  ['opus', 'claude-opus-5-6'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['haiku', 'claude-haiku-5-5'],
]);

/** Claude Code's names for tools, where they differ by more than case. */
const TOOL_NAMES = new Map([
  ['multiedit', 'edit'],
  ['notebookedit', 'edit'],
  ['ls', 'glob'],
  ['skill', 'Skill'],
]);

const toolList = z.union([z.string(), z.array(z.string())]).nullish();

const fieldsSchema = z.object({
  name: nameField,
  description: z.string().nullish(),
  model: z.string().nullish(),
  tools: toolList,
  disallowedTools: toolList,
});

/** A model's id for a name in Claude Code's settings; undefined for the one already in use. */
export function resolveModel(name: string | null | undefined): string | undefined {
  if (!name || ['inherit', 'default'].includes(name.toLowerCase())) return undefined;
  // The suffix is Claude Code's switch for a long context, and no part of an id.
  const plain = name.replace(/\[1m\]$/i, '');
  return MODEL_ALIASES.get(plain.toLowerCase()) ?? plain;
}

/** The user's and the repository's `agents/*.md`. The repository's win. */
export async function readRoles(where: {
  claudeHome: string;
  repo: string;
}): Promise<{ roles: Role[]; problems: string[] }> {
  const { claudeHome, repo } = where;
  const roles = new Map<string, Role>();
  const problems: string[] = [];
  const folders = [
    { folder: join(claudeHome, 'agents'), read: readProjectFile },
    { folder: join(repo, '.claude', 'agents'), read: (path: string) => readInside(repo, path) },
  ];
  for (const { folder, read } of folders) {
    const names = await orProblem(problems, () => sortedNames(folder, { recursive: true }));
    for (const name of names?.filter((file) => file.endsWith('.md')) ?? []) {
      const path = join(folder, name);
      const role = await orProblem(problems, async () => parseRole(path, (await read(path)) ?? ''));
      if (role) roles.set(role.name, role);
    }
  }
  return { roles: [...roles.values()], problems };
}

function parseRole(path: string, text: string): Role | undefined {
  const { fields, body } = splitFrontMatter(path, text, fieldsSchema);
  // With neither, it is a note beside the roles, such as a README.
  if (!fields.name && !fields.description) return undefined;
  const tools = toolsIn(fields.tools);
  const isLimited = (tools.length > 0 || Array.isArray(fields.tools)) && !tools.includes('*');
  return {
    name: fields.name ?? basename(path, '.md'),
    description: fields.description?.trim() ?? '',
    prompt: body,
    model: resolveModel(fields.model),
    tools: isLimited ? [...new Set(tools.map(toolName))] : undefined,
    disallowedTools: fields.disallowedTools ? toolsIn(fields.disallowedTools) : undefined,
  };
}

/** `Read, Bash(git log *)` names `Read` and `Bash`. */
function toolsIn(list: z.infer<typeof toolList>): string[] {
  const listed = [list ?? []].flat().join(',');
  return listed.replace(/\([^()]*\)/g, '').match(/[^\s,]+/g) ?? [];
}

function toolName(name: string): string {
  if (name.startsWith('mcp__')) return name;
  return TOOL_NAMES.get(name.toLowerCase()) ?? name.toLowerCase();
}
