import { z } from 'zod';
import { byId } from '../../shared/graph';
import { inboxEntrySchema, type InboxEntry } from '../../shared/messages/mail';
import { taskSchema, type Task } from '../../shared/task';
import { claudeConfigSchema, claudeMemberSchema, type ClaudeConfig } from './config';

const seenMailSchema = inboxEntrySchema.extend({
  inbox: z.string(),
  /** It has left the inbox. */
  gone: z.boolean().optional(),
});
type SeenMail = z.infer<typeof seenMailSchema>;

/** What Kumiki has seen of a team, whether or not Claude Code still has it. */
export const recordSchema = z.object({
  name: z.string(),
  /** The folder of its config and its tasks. */
  folder: z.string(),
  /** Absent for a plain task list. */
  config: claudeConfigSchema.optional(),
  /** Everyone who has been a member. */
  members: z.array(claudeMemberSchema),
  tasks: z.array(taskSchema),
  mail: z.array(seenMailSchema),
  /** The user has had it forgotten. It stays hidden while its files hold what this sums up. */
  forgotten: z.string().optional(),
});
export type TeamRecord = z.infer<typeof recordSchema>;

/** What Claude Code's folder holds of a team at one moment. */
export interface Snapshot {
  config?: ClaudeConfig;
  /** The config is there, if perhaps unreadable. */
  hasTeam: boolean;
  tasks: Task[];
  /** Tasks whose file is there but cannot be read. */
  unreadable: string[];
  /** An inbox that cannot be read is undefined. */
  inboxes: Map<string, InboxEntry[] | undefined>;
}

/** Older versions write one for each teammate. */
export const isInternal = (task: Task): boolean => task.metadata?._internal === true;

/** Its file is gone, and only Kumiki's record has it. */
export const isKept = (task: Task): boolean => task.metadata?._kept === true;

/**
 * Claude Code deletes all the tasks of a finished list and of a deleted team, and those are kept.
 * An unfinished task that goes alone was deleted on purpose.
 */
function keptTasks(record: TeamRecord, snapshot: Snapshot): Task[] {
  const present = new Set(snapshot.tasks.map(({ id }) => id));
  const unreadable = new Set(snapshot.unreadable);
  const gone = record.tasks.filter(({ id }) => !present.has(id));
  const isCleared =
    snapshot.tasks.every(isInternal) && gone.filter((one) => !isInternal(one)).length > 1;
  const isDeleted = record.config !== undefined && !snapshot.hasTeam;
  const stays = (task: Task): boolean =>
    isCleared || isDeleted || isKept(task) || task.status === 'completed' || isInternal(task);
  return gone.flatMap((task) => {
    if (unreadable.has(task.id)) return task;
    return stays(task) ? { ...task, metadata: { ...task.metadata, _kept: true } } : [];
  });
}

const mailKey = ({ inbox, from, timestamp, text }: SeenMail): string =>
  JSON.stringify([inbox, from, timestamp, text]);

function keptMail(record: TeamRecord, { inboxes, hasTeam }: Snapshot): SeenMail[] {
  const mail = new Map<string, SeenMail>();
  for (const entry of record.mail) {
    // Mail that went with its whole team was never delivered.
    const isRead = hasTeam && inboxes.get(entry.inbox) !== undefined;
    mail.set(mailKey(entry), isRead ? { ...entry, read: true, gone: true } : entry);
  }
  for (const [inbox, entries = []] of inboxes) {
    // Not the other fields, of which one signature alone takes kilobytes.
    for (const { from, text, timestamp, read, summary } of entries) {
      const entry = { inbox, from, text, timestamp, read, summary };
      mail.set(mailKey(entry), entry);
    }
  }
  return [...mail.values()];
}

export function withSnapshot(record: TeamRecord, snapshot: Snapshot): TeamRecord {
  const config = snapshot.config ?? record.config;
  const members = [...record.members, ...(config?.members ?? [])];
  return {
    name: record.name,
    folder: record.folder,
    config,
    members: [...new Map(members.map((member) => [member.name, member])).values()],
    tasks: [...snapshot.tasks, ...keptTasks(record, snapshot)].sort(byId),
    mail: keptMail(record, snapshot),
  };
}

/** What a transcript holds from before this belongs to an earlier team of the same session. */
export const startOf = ({ config }: TeamRecord): number => config?.createdAt ?? 0;

/** Whether there is anything to show: a teammate, a task or mail. */
export function hasSubstance({ members, tasks, mail }: TeamRecord): boolean {
  return members.length > 1 || tasks.some((task) => !isInternal(task)) || mail.length > 0;
}
