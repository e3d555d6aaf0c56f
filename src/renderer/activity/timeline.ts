import type { TeamEvent } from '../../shared/activity';

export type Doing = 'working' | 'landing' | 'waiting' | 'retrying' | 'failed' | 'idle';

export interface Stretch {
  doing: Doing;
  from: number;
  to: number;
  taskId?: string;
  detail?: string;
}

export interface Timeline {
  lanes: Map<string, Stretch[]>;
  /** When each run started and ended. The time between two runs takes up no room. */
  runs: { from: number; to: number }[];
  /** Of all runs together. */
  duration: number;
}

/** `now` is given while the last run is under way. A run that was cut off ends at its last event. */
export function buildTimeline(events: TeamEvent[], now?: number): Timeline {
  const lanes = new Map<string, Stretch[]>();
  const runs: Timeline['runs'] = [];
  const open = new Map<string, Stretch>();
  let run: Timeline['runs'][number] | undefined;

  const endRun = (at: number): void => {
    for (const stretch of open.values()) stretch.to = at;
    open.clear();
    if (run) run.to = at;
    run = undefined;
  };

  for (const event of events) {
    if (event.type === 'run') {
      endRun(event.phase === 'ended' ? event.at : (run?.to ?? event.at));
      if (event.phase === 'ended') continue;
      run = { from: event.at, to: event.at };
      runs.push(run);
    } else if (event.type === 'state' && run) {
      run.to = Math.max(run.to, event.at);
      const { member, state, taskId, detail, at } = event;
      const doing = event.landing && state !== 'stopped' && !event.requestId ? 'landing' : state;
      const last = open.get(member);
      if (last) last.to = at;
      if (last?.doing === doing && last.taskId === taskId) continue;
      open.delete(member);
      if (doing === 'stopped') continue;
      const stretch: Stretch = { doing, from: at, to: at, taskId, detail };
      open.set(member, stretch);
      const lane = lanes.get(member) ?? [];
      lane.push(stretch);
      lanes.set(member, lane);
    }
  }
  if (run) endRun(Math.max(run.to, now ?? 0));
  return { lanes, runs, duration: runs.reduce((sum, { from, to }) => sum + to - from, 0) };
}

/** Where a moment lies, from 0 to 1. */
export function placeOf({ runs, duration }: Timeline, at: number): number {
  const before = runs.reduce((sum, run) => sum + Math.max(0, Math.min(at, run.to) - run.from), 0);
  return duration === 0 ? 0 : before / duration;
}

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((s) => s * 1000);

/** Round lengths of time for the axis, at most `most` of them. */
export function ticksOf(duration: number, most: number): number[] {
  const least = duration / most;
  const step = STEPS.find((it) => it >= least) ?? Math.ceil(least / 3_600_000) * 3_600_000;
  return Array.from({ length: Math.ceil(duration / step) }, (_, index) => index * step);
}

export function timelineTotals(lane: Stretch[]): Map<Doing, number> {
  const totals = new Map<Doing, number>();
  for (const { doing, from, to } of lane) totals.set(doing, (totals.get(doing) ?? 0) + to - from);
  return totals;
}
