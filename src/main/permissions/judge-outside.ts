import { exactOutsideRules, runsOutside } from '../exec/script/outside';
import { type Policy, whyFrozen } from './policy';
import { deny, type Judgement } from './judgement';

/**
 * Has the last word on a command that may leave the sandbox: by one of `rules`, or because the
 * agent asks to. No allow rule or mode answers that for the user.
 */
export function judgeOutside(
  judged: Judgement,
  { command, outside: reason }: { command: string; outside?: string },
  policy: Policy,
  rules: string[],
): Judgement {
  if (judged.verdict === 'deny' || !policy.sandboxed) return judged;
  const frozen = whyFrozen(policy);
  if (frozen) return reason ? deny(`${frozen}, so nothing runs outside the sandbox.`) : judged;

  if (runsOutside(command, rules)) {
    if (judged.verdict === 'allow') return judged;
    return { ...judged, reason: `${judged.reason} It runs outside the sandbox.` };
  }
  if (!reason) return judged;
  const outside = exactOutsideRules(command);
  return {
    verdict: 'ask',
    reason: 'It would run as you, with your files, credentials and network.',
    rules: [],
    outside: reason,
    // A rule that covers only some of the line would ask again next time.
    grant: runsOutside(command, outside) ? { outside } : undefined,
  };
}
