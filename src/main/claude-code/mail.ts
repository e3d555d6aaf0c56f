import type { Mail } from '../../shared/messages/mail';
import { mailWords } from '../../shared/messages/mail-words';
import { valueDigest } from './archive';
import type { Digest } from './transcripts/digest';
import { inboxKey } from './names';
import { startOf, type TeamRecord } from './record';

/** `inInbox`: its entry is still in the inbox's file. */
export type KnownMail = Mail & { inInbox: boolean };

/** A quick test that spares most mail from being parsed. */
export const mayConcernRequest = (text: string): boolean => /"request(Id|_id)"/.test(text);

export const sentAt = (mail: Mail): number => Date.parse(mail.timestamp) || 0;

/** A structured message may be written anew on its way into a transcript. */
function likeness({ to, from, text }: Pick<Mail, 'to' | 'from' | 'text'>): string {
  const { type, requestId } = mayConcernRequest(text) ? mailWords({ text }) : {};
  return JSON.stringify([inboxKey(to), from, requestId ? [type, requestId] : text.trim()]);
}

/**
 * Each message once, oldest first, from what was seen in the inboxes and what the transcripts say
 * arrived. A message has the same id whichever of the two shows it first.
 */
export function mergeMail(record: TeamRecord, digests: Digest[], names: string[]): KnownMail[] {
  const groups = new Map<string, KnownMail[]>();
  const groupOf = (mail: Pick<Mail, 'to' | 'from' | 'text'>): KnownMail[] => {
    const key = likeness(mail);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    return group;
  };

  for (const { inbox, gone, ...entry } of record.mail) {
    const to = names.find((name) => inboxKey(name) === inbox) ?? inbox;
    const mail = { ...entry, id: '', to, inInbox: !gone };
    groupOf(mail).push(mail);
  }
  const letters = digests
    .flatMap(({ member, letters }) => letters.map((one) => ({ ...one, to: member })))
    .filter(({ at }) => at >= startOf(record))
    .sort((a, b) => a.at - b.at);
  for (const { at, ...letter } of letters) {
    const group = groupOf(letter);
    // Only what was seen in an inbox can still be waiting, and that comes first in its group.
    const sent = group
      .slice(0, record.mail.length)
      .find((mail) => mail.deliveredAt === undefined && sentAt(mail) <= at);
    const arrival = { read: true, deliveredAt: at };
    const timestamp = new Date(at).toISOString();
    if (sent) Object.assign(sent, arrival);
    else group.push({ ...letter, ...arrival, id: '', timestamp, inInbox: false });
  }

  const byTime = (a: Mail, b: Mail): number => sentAt(a) - sentAt(b);
  return [...groups]
    .flatMap(([key, group]) => {
      const digest = valueDigest(key);
      return group.sort(byTime).map((mail, place) => ({
        ...mail,
        id: `${digest}-${place}`,
        deliveredAt: mail.deliveredAt ?? (mail.read ? sentAt(mail) : undefined),
      }));
    })
    .sort(byTime);
}
