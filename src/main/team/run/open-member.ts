import { LEAD } from '../../../shared/names';
import type { Member } from '../../../shared/team';
import type { TeamTool } from '../../engines/engine';
import { MemberLog } from '../../store/member-log';
import { accessOf } from '../access';
import type { LandingTeammate } from '../landing/completion';
import { Assignment } from '../member/assignment';
import { Inbox } from '../member/inbox';
import { LiveMember } from '../member/member';
import { openSession } from './open-session';
import { Reports } from '../member/reports';
import { addTeammate } from '../member/spawn';
import { StopState } from '../member/stop-state';
import { askUser, requestShutdown, respond, submitPlan } from '../member/tools/requests';
import { taskUpdate } from '../member/tools/task-update';
import { taskCreate, taskGet, taskList } from '../member/tools/tasks';
import { sendMessage, spawnTeammate, teamList } from '../member/tools/team';
import { WindDown } from '../member/wind-down';
import type { Run } from './run';

/** Wires the parts of one member. It takes no step until it is started. */
export async function openMember(run: Run, stored: Member): Promise<LiveMember> {
  const { name } = stored;
  const { store, liveConfig: config, board, scheduler, requests } = run;
  const { mailer, activity, background, changes } = run;
  const worktree = run.worktrees.of(name);
  const log = await MemberLog.open(store.transcriptPath(name));
  const inbox = new Inbox(name, store, board, activity);
  const assignment = new Assignment(name, log, inbox, worktree, {
    board,
    scheduler,
    config,
    mailer,
    activity,
    leave: async (taskId) => {
      await run.landing.collisions.forget(taskId);
      await worktree.leave();
      changes.poke();
    },
  });
  const status = run.statuses.add(name, () => assignment.toldTaskId);
  const reports = new Reports(name, config, mailer, activity, background);
  const stopState = new StopState(name, status, reports, requests);
  const windDown = new WindDown(name, log, assignment, stopState, {
    reports,
    requests,
    mailer,
    activity,
    taskCompletedHooks: (task, signal) => run.landing.hooks.taskCompleted(worktree, task, signal),
    idleHooks: (signal) => run.landing.hooks.teammateIdle(worktree, signal),
  });
  const member = new LiveMember(name, log, inbox, assignment, stopState, {
    config,
    board,
    requests,
    background,
    changes,
    status,
    afterTurn: () => worktree.endScratch(),
    windDown: (signal) => windDown.run(signal),
  });
  const teammate: LandingTeammate = {
    hasSeen: (id) => log.hasSeen(id),
    tellOfRewording: () => assignment.tellOfRewording(),
    park: (condition, signal) => member.park(condition, signal),
    putAside: (taskId) => assignment.giveUp(() => scheduler.putAside(taskId, name)),
    hooksRan: (taskId, blocked) => windDown.countLandingBlock(taskId, blocked),
  };
  member.attach(
    await openSession(run, stored, member, teamToolsOf(run, member, teammate, reports)),
  );
  return member;
}

/** Each is safe to run again after a crash: what it makes is keyed to its call. */
function teamToolsOf(
  run: Run,
  member: LiveMember,
  teammate: LandingTeammate,
  reports: Reports,
): TeamTool[] {
  const { name } = member;
  const { store, liveConfig: config, requests, activity, loopGuard } = run;
  const hasSeen = (to: string, id: string): boolean => !!run.members.get(to)?.log.hasSeen(id);
  const countsAsWork = (tool: TeamTool): TeamTool => ({
    ...tool,
    run: (input, call) => {
      loopGuard.reset(name);
      return tool.run(input, call);
    },
  });
  return [
    countsAsWork(taskCreate(name, store.tasks, config, activity)),
    countsAsWork(
      taskUpdate(member, store.tasks, config, activity, (completion) =>
        run.landing.landings.complete({ ...completion, teammate }),
      ),
    ),
    taskList(store.tasks),
    taskGet(store.tasks),
    teamList(config, run.statuses),
    sendMessage(member, store, config, loopGuard, {
      hasSeen,
      sentToPeer: (gist) => reports.peerMessages.push(gist),
    }),
    respond(name, store.requests, config),
    askUser(member, requests),
    ...(name === LEAD
      ? [
          spawnTeammate((spawn, key) => addTeammate(run.context.host, store, spawn, key)),
          requestShutdown(name, store),
        ]
      : [submitPlan(member, requests, config)]),
  ].map((tool) => ({ ...tool, resumable: true }));
}
