import { homedir } from 'node:os';
import type { Letter } from '../../../shared/letter';
import { USER } from '../../../shared/names';
import type { Member } from '../../../shared/team';
import { QUIT, type Session, type TeamTool } from '../../engines/engine';
import { judgeFor } from '../../permissions/member-judge';
import { effortOf, modelOf, roleOf } from '../access';
import { mailDelivery } from '../member/delivery';
import { Gate } from '../member/gate';
import { briefingFor, systemFor, promptOf } from '../member/prompts';
import { TERMS_CHANGED, termsLetter, termsOf } from '../member/terms';
import { ToolHooks } from '../member/tool-hooks';
import type { Run } from './run';
import type { LiveMember } from '../member/member';

/** Gives a member its seat in the engine: instructions, tools, gate and mail. */
export function openSession(
  run: Run,
  stored: Member,
  member: LiveMember,
  tools: TeamTool[],
): Promise<Session> {
  const { name, log, inbox } = member;
  const { liveConfig: config, requests, loopGuard } = run;
  const { settings, engine } = run.context;
  const spender = run.meter.spenderFor(name);
  const gate = gateOf(run, stored, tools);
  const now = (): Member => config.member(name) ?? stored;

  async function take(): Promise<Letter[]> {
    if (requests.isLeaving(name)) return [];
    const letters = (await inbox.read()).map(({ letter }) => letter);
    if (letters.some(({ from }) => from === USER)) loopGuard.reset(name);
    const prompt = promptOf(config.current, now(), run.board.tasks.size > 0);
    if (prompt && !log.hasSeen(prompt.id)) letters.unshift(prompt);
    // A change is no reason for a request, so it waits for the next.
    if (!log.owesReply && letters.every(({ id }) => log.hasSeen(id))) return letters;
    const terms = termsOf(run.inEffect, run.context.sandbox.coversProjectCommands());
    const first = config.current.firstTerms ?? terms;
    const news = termsLetter(terms, first, log.lastLetter(TERMS_CHANGED));
    return news ? [...letters, news] : letters;
  }

  return engine.open({
    name,
    log,
    tools,
    runner: run.worktrees.of(name).runner,
    instructions: systemFor(config.current, stored, run.context.roles),
    briefing: () => briefingFor(name, config.current, run.board, run.statuses, requests.pending),
    settings: () => ({
      model: modelOf(config.current, settings, now()),
      effort: effortOf(config.current.options, settings, name),
    }),
    mail: mailDelivery(log, { take, acknowledge: (ids) => inbox.acknowledge(ids) }),
    permit: (call, signal) => gate.permit(call, signal),
    async maySpend(signal, options) {
      // A teammate that has agreed to shut down makes no further request.
      if (requests.isLeaving(name)) member.interrupt(QUIT);
      signal.throwIfAborted();
      await spender.maySpend(signal, options);
    },
    report(event) {
      spender.report(event);
      if (event.type === 'delta') run.activity.stream(name, event.delta);
      if (event.type !== 'worked') return;
      loopGuard.reset(name);
      if (event.mayHaveChangedFiles) run.landing.collisions.touched(run.worktrees.of(name));
    },
  });
}

function gateOf(run: Run, stored: Member, tools: TeamTool[]): Gate {
  const { name } = stored;
  const { project, repo, host, roles, sandbox, engine } = run.context;
  const worktree = run.worktrees.of(name);
  const roots = { worktree: worktree.path, repo: repo.root, userHome: host.env.HOME ?? homedir() };
  const hooks = new ToolHooks(worktree, roots, project, run.activity, {
    fire: (firing, signal) => run.landing.hooks.fire(worktree, firing, signal),
    stop: (reason) => run.members.get(name)?.stopAsFailed(reason),
  });
  const role = { ...roleOf(roles, stored), keepsMcpTools: stored.definition?.keepsMcpTools };
  const judge = judgeFor(worktree.runner, role, {
    project,
    mask: sandbox.mask,
    outsideRules: () => run.inEffect.grants.outside,
    readable: engine.readable,
  });
  const teamTools = tools.map((tool) => tool.name);
  const taskId = (): string | undefined => run.statuses.of(name)?.taskId;
  return new Gate({ judge, teamTools, taskId }, worktree, hooks, run.requests, run.liveConfig);
}
