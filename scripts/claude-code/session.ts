// One run of Claude Code in tmux, steered through Kumiki. check.ts starts it, isolated.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostRuntime } from '../../src/main/client/in-process';
import { isolatedEnv } from '../../test/support/env';
import { call, startScriptedServer } from '../../test/support/model';
import { makeRepo } from '../../test/support/repo';
import { startRelay } from './relay';

const [root, teammateMode, ...command] = process.argv.slice(2);
const isScript = command.length > 1;
const PATIENCE_MS = 120_000;
const GOAL = 'Start a small team.';
const PROMPT = 'You scout the cart.';
const ASK = 'Please list the tasks.';
const HELLO = 'Hello from Kumiki, 組木.';

const scout = { name: 'scout', prompt: PROMPT, description: 'Start scout' };
const firstTask = call('TaskCreate', { subject: 'Made in Claude Code', description: 'First.' });
const opening = isScript
  ? [
      call('TeamCreate', { team_name: 'live' }),
      call('Task', { ...scout, team_name: 'live', subagent_type: 'general-purpose' }),
      firstTask,
    ]
  : [
      call('ToolSearch', { query: 'select:SendMessage,TaskCreate,TaskUpdate,TaskList' }),
      call('Agent', scout),
      firstTask,
    ];

const isLead = ({ history }) => history[0].text.includes(GOAL);
const isScout = ({ history }) => history[0].text.includes(PROMPT);
const server = await startScriptedServer({
  script: (turn) => {
    if (!turn.body.tools.some(({ name }) => name === 'Read')) return 'A side request.';
    if (!isLead(turn)) return turn.text.includes(HELLO) ? 'Hello, Kumiki.' : 'Ready.';
    return opening[turn.step] ?? (turn.text.includes(ASK) ? call('TaskList') : 'Noted.');
  },
});

const env = {
  ...isolatedEnv(root, await startRelay(server.url)),
  TMPDIR: join(root, 'tmp'),
  CLAUDE_CODE_TMPDIR: join(root, 'tmp'),
  LANG: 'C.UTF-8',
  SHELL: '/bin/sh',
  CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1',
  CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
};
const repo = makeRepo(join(root, 'shop'), undefined, env);
for (const dir of [env.TMPDIR, env.CLAUDE_CONFIG_DIR]) mkdirSync(dir);
const configure = (name, value) =>
  writeFileSync(join(env.CLAUDE_CONFIG_DIR, name), JSON.stringify(value));
configure('.claude.json', {
  hasCompletedOnboarding: true,
  customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY.slice(-20)] },
  projects: { [repo.path]: { hasTrustDialogAccepted: true } },
});
configure('settings.json', {
  permissions: { allow: [...opening.map(({ name }) => name), 'TaskList'] },
});

const socket = ['-S', join(root, 'tmux')];
const tmux = (...args) =>
  execFileSync('tmux', [...socket, ...args], { env, cwd: repo.path, encoding: 'utf8' });
const api = hostRuntime({ label: 'the live check', env })();

async function expectThat(claim, find) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(300)) {
    const found = await find();
    if (!found) continue;
    console.log(`  ok  ${claim}`);
    return found;
  }
  throw new Error(`It did not come true that ${claim}.`);
}

try {
  await api.call('teams.watch', {});
  const flags = ['--permission-mode', 'default', '--teammate-mode', teammateMode];
  tmux('new-session', '-d', '-x', '200', '-y', '50', ...command, ...flags, GOAL);

  const { id: team } = await expectThat('Kumiki lists the team as running', async () =>
    (await api.call('team.list', {})).find(({ state }) => state === 'running'),
  );
  const tasks = () => api.call('task.list', { team });
  const first = await expectThat("Kumiki shows Claude Code's task", async () => (await tasks())[0]);
  await expectThat('the teammate has had its first turn', () => server.requests.some(isScout));

  const edits = [{ op: 'create', subject: 'Made in Kumiki', blockedBy: [first.id] }];
  const [added] = (await api.call('task.edit', { team, edits })).tasks;
  await api.call('message.send', { team, to: 'team-lead', text: ASK });
  const row = new RegExp(`#${added.id} .*Made in Kumiki.*blocked by #${first.id}`);
  await expectThat('a task and an edge from Kumiki show in TaskList', () =>
    server.requests.some(({ result }) => result?.name === 'TaskList' && row.test(result.text)),
  );

  await api.call('message.send', { team, to: 'scout', text: HELLO });
  await expectThat("a message from Kumiki is in the teammate's next request", () =>
    server.requests.some((turn) => isScout(turn) && turn.text.includes(HELLO)),
  );
  await expectThat("Kumiki's log of the teammate has the message and the reply", async () => {
    const said = (await api.call('log.read', { team, member: 'scout' })).entries.map(
      ({ text }) => text,
    );
    return said.includes(HELLO) && said.includes('Hello, Kumiki.');
  });
  await expectThat('Kumiki shows the message once, as delivered', async () => {
    const { mail } = await api.call('activity.read', { team });
    return mail.filter(({ text }) => text === HELLO).length === 1;
  });

  tmux('kill-server');
  await expectThat('the team shows as ended, and can still be read', async () => {
    const { state, members, formerMembers } = await api.call('team.show', { team });
    return (
      state === 'ended' &&
      members.length + formerMembers.length === 2 &&
      (await tasks()).length === 2
    );
  });
} catch (error) {
  const screen = spawnSync('tmux', [...socket, 'capture-pane', '-p'], { encoding: 'utf8' }).stdout;
  console.error(`  FAILED  ${error.message}`, server.problems, `\n${screen}`);
  process.exitCode = 1;
} finally {
  spawnSync('tmux', [...socket, 'kill-server']);
  await api.close();
  process.exit();
}
