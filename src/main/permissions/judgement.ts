import type { SomeGrants } from '../../shared/project/sandbox';

export type Judgement =
  | { verdict: 'allow' }
  | { verdict: 'deny'; reason: string }
  | {
      verdict: 'ask';
      reason: string;
      rules: string[];
      /** The agent's reason to run a command outside the sandbox. */
      outside?: string;
      /** What would spare the user that question next time. */
      grant?: SomeGrants;
    };

export const ALLOW: Judgement = { verdict: 'allow' };
export const deny = (reason: string): Judgement => ({ verdict: 'deny', reason });
export const ask = (reason: string, rules: string[] = []): Judgement => ({
  verdict: 'ask',
  reason,
  rules,
});
