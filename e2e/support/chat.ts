import { randomUUID } from 'node:crypto';
import { openTranscript } from '../../src/main/engines/log/transcript';
import { Home } from '../../src/main/store/home';
import type { Desktop } from './desktop';

/** Launches the window, gives the lead of a new team its goal, and opens that team. */
export async function runTeam(desktop: Desktop, script, options = {}, serverOptions = {}) {
  const server = await desktop.serve(script, serverOptions);
  await desktop.launch();
  const team = { name: 'shop', repo: desktop.repo.path, goal: 'Build the shop', options };
  await desktop.call('team.run', team);
  await desktop.openTeam('shop');
  return server;
}

export const memberButton = ({ page }: Desktop, name) =>
  page
    .getByRole('region', { name: 'Members' })
    .getByRole('button', { name: new RegExp(`^${name}\\b`) })
    .first();

export const chatOf = ({ page }: Desktop, name) =>
  page.getByRole('complementary', { name: `Chat with ${name}` });

export async function openChat(desktop: Desktop, name) {
  await memberButton(desktop, name).click();
  return chatOf(desktop, name);
}

const stamped = (draft) => ({ id: randomUUID(), at: Date.now(), ...draft });

const reply = (...content) =>
  stamped({ type: 'reply', model: 'scripted', content, stop: 'end_turn', tokens: 1, setup: '' });

/** Adds five entries a step to a member's log, as an agent in another process would. */
export function appendSteps(desktop: Desktop, team, member, from, to) {
  const entries = Array.from({ length: to - from }, (_, index) => {
    const step = from + index;
    const calling = reply(
      {
        type: 'text',
        text: `Step ${step}: I will **check** \`total()\`.\n\n- read it\n- run the tests`,
      },
      {
        type: 'tool_use',
        id: `call${step}`,
        name: 'bash',
        input: { command: `npm test -- ${step}` },
      },
    );
    return [
      stamped({ type: 'letter', letter: { id: `mail${step}`, from: 'user', text: 'Go on.' } }),
      calling,
      stamped({
        type: 'result',
        key: `${calling.id}-1`,
        content: `passed (case ${step}).`,
        isError: false,
      }),
      reply({
        type: 'text',
        text: `It holds:\n\n\`\`\`ts\nconst total = sum(lines) + ${step};\n\`\`\``,
      }),
    ];
  });
  const path = new Home(desktop.env.KUMIKI_HOME).team(team).transcriptPath(member);
  return openTranscript(path).append(entries.flat());
}
