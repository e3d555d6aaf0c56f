import { vi } from 'vitest';
import { startClaudeCodeEngine } from '../../../../src/main/engines/claude-code/claude-code-engine';
import { fakeEngine } from '../../../support/fake-engine';
import { install } from '../../../support/programs';

/** A fake engine plays `claude-code`. The test's file must mock that driver. */
export function playOutside(world, play) {
  install(world, 'claude');
  const engine = fakeEngine(play);
  vi.mocked(startClaudeCodeEngine).mockReturnValue(engine);
  return engine;
}

export const assignedIn = (letters) =>
  letters.find(({ type }) => type === 'task_assignment')?.taskId;

/** A team with no lead, and a task for each of its teammates, given as `{ name: engine }`. */
export async function draw(world, teammates, options = {}) {
  await world.api.call('team.create', {
    name: 'shop',
    repo: world.repo.path,
    lead: false,
    options,
  });
  for (const [name, engine] of Object.entries(teammates)) {
    await world.call('member.add', { name, role: '', prompt: '', engine });
    await world.call('task.edit', { edits: [{ op: 'create', subject: name, owner: name }] });
  }
}
