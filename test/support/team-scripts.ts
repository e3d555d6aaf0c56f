import { complete, createTask, on, story, write } from './model';
import { letters } from './team';

export const lead = (...calls) =>
  story(on('prompt', calls, 'Planned.'), on('whole team is idle', 'All done.'));
export const writesItsFile = ({ task }) => write(`${task.subject}.txt`, `${task.subject}\n`);
export const worker = story(on('task_assignment', writesItsFile, complete('Noted.'), 'Landed.'));
export const owned = (subject, owner, more = {}) => createTask(subject, { owner, ...more });

/** The text of every letter that a member has had. */
export const told = async (world, name) =>
  letters(await world.log(name))
    .map(({ text }) => text)
    .join('\n');
