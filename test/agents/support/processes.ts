import { existsSync, readFileSync } from 'node:fs';
import { processesIn } from '../../support/processes';
import { startsFile } from './engines';

/** The ids of the agents that a world has started, oldest first. */
export const startsIn = ({ root }) =>
  existsSync(startsFile(root))
    ? readFileSync(startsFile(root), 'utf8').match(/\d+/g).map(Number)
    : [];

/** Its agents, and all that they have started. */
export const agentsIn = (world) =>
  processesIn(world).filter(({ group }) => startsIn(world).includes(group));
