import { basename, join } from 'node:path';
import { z } from 'zod';
import { resolveModel } from '../../../shared/agent/models';
import { KumikiError, messageOf } from '../../../shared/errors';
import { sameName } from '../../../shared/names';
import { namesTool } from '../rules/rules';
import { orProblem, readInside, readProjectFile, sortedNames } from '../files';
import { foldersDownTo } from '../folder';
import { nameField, splitFrontMatter } from './front-matter';

export interface Role {
  name: string;
  description: string;
  prompt: string;
  model?: string;
  /** By the names that the model sees. */
  tools?: string[];
  disallowedTools?: string[];
  /** It has no tool that changes files. */
  readOnly: boolean;
}

interface Roles {
  roles: Role[];
  /** Those that could not be loaded, under each name that they may have. */
  broken: { name: string; problem: string }[];
  problems: string[];
}

const WRITING_TOOLS = ['write', 'edit', 'bash'];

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
  permissionMode: z.unknown().optional(),
  hooks: z.unknown().optional(),
});

/** The user's and the repository's `agents/*.md`. The repository's win, and a sub-folder's most. */
export async function readRoles(where: {
  claudeHome: string;
  repo: string;
  folder?: string;
}): Promise<Roles> {
  const { claudeHome, repo } = where;
  const roles = new Map<string, Role>();
  const broken = new Map<string, Roles['broken'][number]>();
  const problems: string[] = [];
  const folders = [
    { folder: join(claudeHome, 'agents'), read: readProjectFile },
    ...foldersDownTo(where.folder).map((at) => ({
      folder: join(repo, at, '.claude', 'agents'),
      read: (path: string) => readInside(repo, path),
    })),
  ];
  for (const { folder, read } of folders) {
    const names = await orProblem(problems, () => sortedNames(folder, { recursive: true }));
    for (const file of names?.filter((one) => one.endsWith('.md')) ?? []) {
      const path = join(folder, file);
      let text = '';
      try {
        text = (await read(path)) ?? '';
        const role = parseRole(path, text, problems);
        if (role) roles.set(role.name, role);
        if (role) broken.delete(role.name);
      } catch (error) {
        const problem = messageOf(error);
        problems.push(problem);
        const [, named] = /^name:[ \t]*["']?([^"'\n]*[^"'\s])/m.exec(text) ?? [];
        for (const name of [basename(path, '.md'), ...(named ? [named] : [])]) {
          roles.delete(name);
          broken.set(name, { name, problem });
        }
      }
    }
  }
  return { roles: [...roles.values()], broken: [...broken.values()], problems };
}

/**
 * Undefined for a role that is only a description of the work. One whose file cannot be loaded is
 * refused, as its teammate would have every tool.
 */
export function requireRole({ roles, broken }: Roles, name: string): Role | undefined {
  const role = roles.find((one) => sameName(one.name, name));
  const problem = broken.find((one) => sameName(one.name, name))?.problem;
  if (role !== undefined || problem === undefined) return role;
  throw new KumikiError(
    'refused',
    `The role ${name} cannot be loaded, so no teammate can have it until the user corrects its file. ${problem}`,
  );
}

function parseRole(path: string, text: string, problems: string[]): Role | undefined {
  const { fields, body } = splitFrontMatter(path, text, fieldsSchema);
  // With none of these, it is a note beside the roles, such as a README.
  if (![fields.name, fields.description, fields.tools, fields.disallowedTools].some(Boolean)) {
    return undefined;
  }
  if (fields.hooks) problems.push(`Kumiki does not honour the hooks of the role ${path}.`);
  const tools = toolsIn(fields.tools);
  const isLimited = (tools.length > 0 || Array.isArray(fields.tools)) && !tools.includes('*');
  const only = isLimited ? [...new Set(tools.map(toolName))] : undefined;
  const never = fields.disallowedTools ? toolsIn(fields.disallowedTools) : undefined;
  const has = (tool: string): boolean =>
    (only?.includes(tool) ?? true) && !never?.some((name) => namesTool(name, tool));
  return {
    name: fields.name ?? basename(path, '.md'),
    description: fields.description?.trim() ?? '',
    prompt: body,
    model: resolveModel(fields.model),
    tools: only,
    disallowedTools: never,
    readOnly: fields.permissionMode === 'plan' || !WRITING_TOOLS.some(has),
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
