import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import type { Skill } from '../../project/context/skills';
import { defineTool, effectFrom, type Tool } from './tool';

export function skillTools(skills: Skill[]): Tool[] {
  if (skills.length === 0) return [];
  const tool = defineTool({
    name: 'Skill',
    description: 'Load the instructions of one of the skills that your system prompt lists.',
    input: z.object({ name: z.string() }),
    readOnly: true,
    resumable: true,
    effectOf: effectFrom(({ name = '' }) => ({ kind: 'skill', name })),
    run({ name }) {
      const skill = skills.find((known) => known.name === name);
      if (!skill) {
        const names = skills.map((known) => known.name).join(', ');
        throw new KumikiError('not_found', `There is no skill "${name}". There are: ${names}.`);
      }
      const instructions = skill.instructions.replaceAll('${CLAUDE_SKILL_DIR}', () => skill.folder);
      return `The skill's own files are in ${skill.folder}.\n\n${instructions}`;
    },
  });
  return [tool];
}
