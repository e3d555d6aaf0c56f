import { LEAD } from '../../../../shared/names';
import type { Member } from '../../../../shared/team';
import type { TeamTool } from '../../../engines/engine';
import { MemberLog } from '../../../store/member-log';
import type { LandingTeammate } from '../../landing/completion';
import { Assignment } from '../../member/assignment';
import { Inbox } from '../../member/inbox';
import { LiveMember } from '../../member/member';
import { openSession } from './session';
import { addNote } from '../../member/context/notes';
import { Reports } from '../../member/reports';
import { addTeammate } from '../../member/spawn';
import { StopState } from '../../member/stop-state';
import { askUser, requestShutdown, respond, submitPlan } from '../../member/tools/requests';
import { taskUpdate } from '../../member/tools/task-update';
import { taskCreate, taskGet, taskList } from '../../member/tools/tasks';
import { sendMessage, spawnTeammate, teamList } from '../../member/tools/team';
import { WindDown } from '../../member/wind-down';
import type { Scheduler } from '../../tasks/scheduler';
import type { LeasedTeam } from './leased-team';

/** Wires the parts of one member. It takes no step until it is started. */
export async function openMember(
  team: LeasedTeam,
  scheduler: Scheduler,
  stored: Member,
  lead: () => LiveMember | undefined,
): Promise<LiveMember> {
  const { name } = stored;
  const { store, config, board, requests } = team;
  const { mailer, activity, background, changes } = team;
  const worktree = team.worktrees.of(name);
  const log = await MemberLog.open(store.transcriptPath(name));
  const inbox = new Inbox(name, store, board, activity);
  const assignment = new Assignment(name, log, inbox, worktree, {
    board,
    scheduler,
    config,
    mailer,
    activity,
    logStyle: team.landing.logStyle,
    leave: async (taskId) => {
      await team.landing.collisions.forget(taskId);
      await worktree.leave();
      changes.poke();
    },
  });
  const status = team.statuses.add(name, () => assignment.toldTaskId);
  const reports = new Reports(name, config, mailer, activity, background);
  const stopState = new StopState(name, status, reports, requests);
  const windDown = new WindDown(name, log, assignment, stopState, {
    reports,
    requests,
    mailer,
    activity,
    taskCompletedHooks: (task, signal) => team.landing.hooks.taskCompleted(worktree, task, signal),
    idleHooks: (signal) => team.landing.hooks.teammateIdle(worktree, signal),
  });
  const member: LiveMember = new LiveMember(name, log, inbox, assignment, stopState, {
    config,
    board,
    requests,
    background,
    changes,
    status,
    isLeadPlanning: () =>
      stored.spawnKey !== undefined && (lead()?.turnBeganAt ?? Infinity) <= stored.joinedAt,
    openSession: () => openSession(team, stored, member, tools),
    afterTurn: () => worktree.endScratch(),
    windDown: (signal) => windDown.run(signal),
  });
  const teammate: LandingTeammate = {
    hasSeen: (id) => log.hasSeen(id),
    tellOfRewording: () => assignment.tellOfRewording(),
    park: (condition, signal) => member.park(condition, signal),
    putAside: (taskId) => assignment.putAside(taskId),
    hooksRan(taskId, blocked) {
      const reason = windDown.countLandingBlock(taskId, blocked);
      if (reason) member.stopAsFailed(reason);
    },
  };
  const tools = teamToolsOf(team, member, teammate, reports);
  await member.connect();
  mailer.addReader(name, {
    hasSeen: (id) => log.hasSeen(id),
    withdraw: (isStale) => inbox.withdraw(isStale),
  });
  return member;
}

/** Each is safe to run again after a crash: what it makes is keyed to its call. */
function teamToolsOf(
  team: LeasedTeam,
  member: LiveMember,
  teammate: LandingTeammate,
  reports: Reports,
): TeamTool[] {
  const { name } = member;
  const { store, config, requests, activity, loopGuard } = team;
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
        team.landing.landings.complete({ ...completion, teammate }),
      ),
    ),
    taskList(store.tasks),
    taskGet(store.tasks),
    teamList(config, team.statuses),
    sendMessage(member, reports, team),
    addNote(name, store.notes, activity),
    respond(name, store.requests, config),
    askUser(member, requests),
    ...(name === LEAD
      ? [
          spawnTeammate(config, async (spawn, key) => {
            await team.engines.requireReady(spawn.engine);
            return addTeammate(team.host, store, spawn, key);
          }),
          requestShutdown(name, store),
        ]
      : [submitPlan(member, requests, config)]),
  ].map((tool) => ({ ...tool, resumable: true }));
}
