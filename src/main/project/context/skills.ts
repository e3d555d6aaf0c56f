import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { orProblem, readInside, readProjectFile, sortedNames } from '../files';
import { foldersDownTo } from '../folder';
import { nameField, splitFrontMatter } from './front-matter';

export interface Skill {
  name: string;
  description: string;
  /** Holds the files that its instructions refer to. */
  folder: string;
  instructions: string;
}

const fieldsSchema = z.object({
  name: nameField,
  description: z.string().nullish(),
  hooks: z.unknown().optional(),
  'disable-model-invocation': z.union([z.boolean(), z.stringbool()]).nullish(),
});

/** The repository's and the user's `skills/NAME/SKILL.md`. As in Claude Code, the user's win. */
export async function readSkills(where: {
  claudeHome: string;
  repo: string;
  folder?: string;
}): Promise<{ skills: Skill[]; problems: string[] }> {
  const { claudeHome, repo } = where;
  const problems: string[] = [];
  const skills = new Map<string, Skill>();
  const places = [
    ...foldersDownTo(where.folder).map((at) => ({
      root: join(repo, at, '.claude', 'skills'),
      read: (path: string) => readInside(repo, path),
    })),
    { root: join(claudeHome, 'skills'), read: readProjectFile },
  ];
  for (const { root, read } of places) {
    for (const entry of (await orProblem(problems, () => sortedNames(root))) ?? []) {
      await orProblem(problems, async () => {
        const path = join(root, entry, 'SKILL.md');
        const text = await read(path);
        if (text === undefined) return;
        const { fields, body } = splitFrontMatter(path, text, fieldsSchema);
        if (fields['disable-model-invocation']) return;
        if (fields.hooks) problems.push(`Kumiki does not honour the hooks of the skill ${path}.`);
        const name = fields.name ?? entry;
        const description = (fields.description ?? body.split('\n\n')[0] ?? '').trim();
        // From the file, so that a linked folder cannot lay open more than the file's own.
        const folder = dirname(await realpath(path));
        skills.set(name, { name, description, folder, instructions: body });
      });
    }
  }
  return { skills: [...skills.values()], problems };
}

export function listSkills(skills: Skill[]): string[] {
  if (skills.length === 0) return [];
  const lines = skills.map(
    ({ name, description }) => `- ${name}: ${description.replace(/\s+/g, ' ')}`,
  );
  return [
    `# Skills\n\nWhen one fits your work, load it with the Skill tool.\n\n${lines.join('\n')}`,
  ];
}
