import { KumikiError } from '../../../shared/errors';
import type { Mail } from '../../../shared/messages/mail';
import { EVERYONE, sameName, USER } from '../../../shared/names';
import type { TeamConfig } from '../../../shared/team';
import type { TeamStore } from '../../store/team-store';
import { findMember } from '../roster';

export function recipientsOf(config: TeamConfig, from: string, to: string): string[] {
  if (sameName(to, USER)) return [USER];
  if (to !== EVERYONE) {
    const { name } = findMember(config, to, [USER]);
    if (name === from) throw new KumikiError('invalid', 'That is you: name another member.');
    return [name];
  }
  const others = config.members.map(({ name }) => name).filter((name) => name !== from);
  if (others.length === 0) throw new KumikiError('not_found', 'The team has nobody to hear it.');
  return others;
}

interface Typed {
  from: string;
  text: string;
  summary?: string;
  /** With one, sending again after a crash sends nothing twice. */
  key?: string;
}

/** Sends what a person or a model typed. It is marked, so it can never pass for a protocol message. */
export async function sendText(
  store: TeamStore,
  recipients: string[],
  { key, ...typed }: Typed,
): Promise<Mail[]> {
  if (recipients.length > 1) await store.mail.requireSound(recipients);
  const sent: Mail[] = [];
  for (const to of recipients) {
    sent.push(await store.mail.send(to, { ...typed, plain: true, id: key && `${key}:${to}` }));
  }
  return sent;
}
