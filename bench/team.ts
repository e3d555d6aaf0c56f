// A team in the built product. `tsx bench/team.ts message scale` runs only those.
import { idle, longRun, start } from './team/footprint';
import { failingChecks, takeBack } from './team/landing';
import { handOver, message } from './team/latency';
import { checks, scale, schedule } from './team/throughput';

const all = {
  message,
  handOver,
  schedule,
  checks,
  failingChecks,
  takeBack,
  scale,
  longRun,
  idle,
  start,
};
const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(all)) await all[name]();
