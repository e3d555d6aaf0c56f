import { join } from 'node:path';
import { z } from 'zod';
import { NO_USAGE, type Tokens, usageSchema } from '../../../shared/agent/usage';
import { fileKey } from '../../../shared/names';
import { KeyedMutex } from '../../lib/concurrency';
import { readJson, writeJson } from '../../store/files';
import type { Seat } from '../engine';
import type { AcpAgent } from './agent';

const countedSchema = usageSchema.extend({ cost: z.number() });
const NOTHING = { ...NO_USAGE, cost: 0 };

/**
 * Programs give what a whole conversation has cost, also after a restart, and the team wants each
 * dollar once. So the totals that were counted are kept, in a file for each conversation.
 */
export class Costs {
  readonly #counting = new KeyedMutex();
  /** The newest total in dollars that came over the protocol. */
  #told: { conversation: string; cost: number } | undefined;

  constructor(
    private readonly folder: string,
    private readonly engine: string,
    private readonly report: Seat['report'],
  ) {}

  told({ conversation }: AcpAgent, cost: number): void {
    this.#told = { conversation, cost };
  }

  /** Reports what is new. `ofPrompt` are the tokens that the answer to a prompt gave. */
  count(agent: AcpAgent, ofPrompt?: Tokens): Promise<void> {
    return this.#counting.take(async () => {
      const { conversation, launch, model = this.engine } = agent;
      const usage = { type: 'usage', model, purpose: 'turn' } as const;
      const told = this.#told?.conversation === conversation ? this.#told : undefined;
      const totals = launch.totals ? await launch.totals(conversation) : told;
      if (!totals) {
        if (ofPrompt) this.report({ ...usage, tokens: ofPrompt });
        return;
      }

      const path = join(this.folder, `${fileKey(conversation)}.json`);
      const now = { ...NOTHING, ...('tokens' in totals && totals.tokens), cost: totals.cost };
      const stored = (await readJson(path, countedSchema)) ?? NOTHING;
      // Some programs count from nothing again when they restart.
      const before = stored.cost > now.cost ? NOTHING : stored;
      const since = (kind: Exclude<keyof typeof now, 'cachesForAnHour'>): number =>
        Math.max(0, now[kind] - before[kind]);
      const tokens = (!launch.totals && ofPrompt) || {
        input: since('input'),
        output: since('output'),
        cacheRead: since('cacheRead'),
        cacheWrite: since('cacheWrite'),
      };
      if (since('cost') + tokens.input + tokens.output === 0) return;
      this.report({ ...usage, tokens, cost: since('cost') });
      await writeJson(path, now);
    });
  }
}
