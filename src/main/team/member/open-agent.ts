import { resolve } from 'node:path';
import { LEAD, USER } from '../../../shared/names';
import type { Member } from '../../../shared/team';
import { Agent, QUIT } from '../../engines/builtin/agent';
import type { Letter, Model, Tool } from '../../engines/builtin/types';
import { isIgnored } from '../../git/read/ignored';
import { paragraphs } from '../../lib/text';
import { asidesToGoal, briefingFor, systemFor } from './prompts';
import type { Run } from '../run/run';
import { teamToolsFor } from './tools';
import { effortOf, modelOf } from '../access';
import { gateFor } from './gate';
import type { Inbox } from './inbox';
import { ToolHooks } from './tool-hooks';
import { TERMS_CHANGED, termsLetter, termsOf } from './terms';

/** A member's first letter. It comes from the config, so no crash can lose it or put it second. */
export function promptOf(
  run: Run,
  { name, prompt, joinedAt, spawnKey }: Member,
): Letter | undefined {
  if (prompt.trim() === '') return undefined;
  const from = name !== LEAD && spawnKey ? LEAD : USER;
  return {
    id: `prompt:${joinedAt}`,
    from,
    text: paragraphs(prompt, ...(name === LEAD ? asidesToGoal(run) : [])),
    type: 'prompt',
  };
}

/** Gives a member's agent its model, tools, gate and mail. */
export async function openAgent(run: Run, member: Member, inbox: Inbox): Promise<Agent> {
  const { name } = member;
  const { settings } = run.context;
  const { runner, tools } = run.worktree(name);
  const teamTools = teamToolsFor(run, name);
  const hooks = new ToolHooks(run, name);
  const now = (): Member => run.member(name) ?? member;

  const agent: Agent = await Agent.open({
    path: run.store.transcriptPath(name),
    outputDir: runner.outputDir,
    model: untilShutdown(run, name),
    modelId: () => modelOf(run.config, settings, now()),
    effort: () => effortOf(run.config.options, settings, name),
    system: systemFor(run, member),
    tools: [...tools.tools.map((tool) => observed(run, name, tool)), ...teamTools].map((tool) =>
      hooks.around(tool),
    ),
    gate: gateFor(run, name, teamTools, hooks),
    mailbox: {
      take: async () => {
        if (run.requests.isLeaving(name)) return [];
        const letters = (await inbox.read()).map(({ letter }) => letter);
        if (letters.some(({ from }) => from === USER)) run.loopGuard.reset(name);
        const prompt = promptOf(run, now());
        if (prompt && !agent.hasSeen(prompt.id)) letters.unshift(prompt);
        // A change is no reason for a request, so it waits for the next.
        if (!agent.owesReply && letters.every(({ id }) => agent.hasSeen(id))) return letters;
        const terms = termsOf(run);
        const news = termsLetter(
          terms,
          run.config.firstTerms ?? terms,
          agent.lastLetter(TERMS_CHANGED),
        );
        return news ? [...letters, news] : letters;
      },
      acknowledge: (ids) => inbox.acknowledge(ids),
    },
    briefing: () => Promise.resolve(briefingFor(run, name)),
    onDelta: (delta) => run.stream(name, delta),
  });
  return agent;
}

/** A teammate that has agreed to shut down makes no further call. */
function untilShutdown(run: Run, name: string): Model {
  const model = run.meter.modelFor(name);
  return {
    ...model,
    send: (request) => {
      if (run.requests.isLeaving(name)) run.members.get(name)?.interrupt(QUIT);
      request.signal.throwIfAborted();
      return model.send(request);
    },
  };
}

function observed(run: Run, name: string, tool: Tool): Tool {
  return {
    ...tool,
    run: async (call) => {
      run.loopGuard.reset(name);
      try {
        const result = await tool.run(call);
        const unseen =
          call.name === 'write' &&
          typeof result === 'string' &&
          (await wroteIgnored(run, name, call.input));
        return unseen
          ? paragraphs(result, 'git ignores this path, so the file will not land.')
          : result;
      } finally {
        if (!tool.readOnly) run.collisions.touched(name);
      }
    },
  };
}

/** The check runs in the worktree and would see such a file, so only its writer can notice. */
function wroteIgnored(run: Run, name: string, input: unknown): Promise<boolean> {
  const { path } = run.worktree(name);
  return isIgnored(path, resolve(path, (input as { file_path: string }).file_path));
}
