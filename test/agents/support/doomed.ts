// Runs the team that its argument describes, until a test kills it.
import { openConnection } from '../../support/connection';

await openConnection(process.env).call('team.run', JSON.parse(process.argv[2]));
