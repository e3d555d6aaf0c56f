import type { InputOf, OutputOf } from '../../shared/contract';
import { parseInput } from '../../shared/contract/input';
import { runContract, spawnSchema, type Spawn } from '../../shared/contract/runs';
import { taskContract, type TaskEdit } from '../../shared/contract/tasks';
import { KumikiError } from '../../shared/errors';
import { cycleWith, formatCycle, graphOf, inWorkOrder } from '../../shared/graph';
import { LIMITS } from '../../shared/limits';
import { LEAD } from '../../shared/names';
import type { Task } from '../../shared/task';
import type { ClaudeTeam } from '../claude-code/team';
import type { Home } from '../store/home';
import { addTeammate } from '../team/member/spawn';
import { createTeam } from '../team/run/commands/create';
import { undoNewTeam } from '../team/run/commands/undo-start';
import type { Directory } from './directory';
import { editTasks } from './edit-tasks';

/** Those that have shut down stay away, unless nobody else is left. */
function teammatesOf(team: ClaudeTeam, warnings: string[]): Spawn[] {
  const all = team.transcripts.members.filter(({ name }) => name !== LEAD);
  const present = all.filter(({ name }) =>
    team.record.config?.members.some((one) => one.name === name),
  );
  return (present.length > 0 ? present : all).flatMap(
    ({ name, agentType, prompt, planModeRequired }) => {
      const spawn = {
        name,
        role: agentType ?? '',
        prompt: prompt ?? '',
        planRequired: planModeRequired,
      };
      const { data, error } = spawnSchema.safeParse(spawn);
      if (error) warnings.push(`${name} was left out. ${error.issues[0]?.message ?? ''}`);
      return data ?? [];
    },
  );
}

/** Claude Code allows cycles and Kumiki does not, so each loses the edge that closes it. */
function withoutCycles(open: Task[], warnings: string[]): Task[] {
  const graph = graphOf(open);
  const clear = new Set(inWorkOrder(graph));
  for (const task of open.filter(({ id }) => !clear.has(id))) {
    const blockedBy = task.blockedBy.filter((blocker) => {
      const cycle = cycleWith(graph, task.id, blocker);
      const edge = `"${task.subject}" no longer waits for "${graph.get(blocker)?.subject ?? ''}"`;
      if (cycle) warnings.push(`${edge}, as that made a cycle: ${formatCycle(cycle)}.`);
      return !cycle;
    });
    graph.set(task.id, { ...task, blockedBy });
  }
  return [...graph.values()];
}

function editsFor(open: Task[], teammates: Spawn[]): TaskEdit[] {
  const ids = new Set(open.map(({ id }) => id));
  const short = (text = ''): string | undefined =>
    text.trim().slice(0, LIMITS.subject) || undefined;
  return [
    ...open.map(({ id, subject, description, activeForm, owner }): TaskEdit => ({
      op: 'create',
      ref: `#${id}`,
      subject: short(subject) ?? `Task ${id}`,
      description,
      activeForm: short(activeForm),
      owner: teammates.some(({ name }) => name === owner) ? owner : undefined,
    })),
    ...open.flatMap(({ id, blockedBy }) =>
      blockedBy
        .filter((blocker) => ids.has(blocker))
        .map((blocker): TaskEdit => ({ op: 'link', id: `#${id}`, after: `#${blocker}` })),
    ),
  ];
}

/** Makes the whole new team, or nothing. */
export async function continueTeam(
  user: { home: Home; claudeHome: string },
  teams: Directory,
  input: InputOf<'team.continue'>,
): Promise<OutputOf<'team.continue'>> {
  const source = await teams.openClaudeTeam(input.team, 'resume it instead');
  await source.transcripts.catchUp();
  const open = (await source.tasks()).filter(({ status }) => status !== 'completed');
  const repo = input.repo ?? (await source.summary()).repo;
  if (repo === undefined) {
    throw new KumikiError(
      'invalid',
      `"${source.name}" does not say where its code is: name the repository.`,
    );
  }

  const warnings: string[] = [];
  if (source.running) {
    warnings.push('Claude Code still runs this team: stop it there, or the work is done twice.');
  }
  const teammates = teammatesOf(source, warnings);
  const edits = editsFor(withoutCycles(open, warnings), teammates);
  const cap = (await user.home.readSettings()).teammates;
  // What Claude Code stored is checked as the user's own input would be.
  const wanted = parseInput(runContract['team.create'].input, {
    name: input.name ?? source.name,
    repo,
    options: { teammates: Math.max(cap, teammates.length) },
  });
  const extra = { draft: true, goal: source.record.config?.description };
  const { store, ...made } = await createTeam(user, { ...wanted, lead: false, extra });
  try {
    const batch = parseInput(taskContract['task.edit'].input, { team: store.name, edits });
    await editTasks(await teams.open(store.name), batch.edits);
    for (const teammate of teammates) await addTeammate(user, store, teammate);
  } catch (error) {
    await undoNewTeam(user.home, store);
    throw error;
  }
  return { team: store.name, warnings: [...made.warnings, ...warnings] };
}
