import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { memberStateSchema, type MemberState } from '../../../shared/activity';
import { usageRecordSchema, type UsageRecord } from '../../../shared/agent/usage';
import { linesBefore, linesFrom, type FileLine } from '../../store/lines';
import { chatLineOf, isUnfinished, lettersIn, type ChatLine } from './chat-line';
import { claudeMemberSchema, lenient, text, type ClaudeConfig } from '../config';
import { inboxKey } from '../names';

/** The timeline shows this many of a member's last changes of state. */
const MAX_STATES = 4000;
/** A log is opened while its transcript is digested, and each of its reads waits for one slice. */
const SLICE_MS = 2;

/** All that the views need of one transcript, up to `offset`. */
export const digestSchema = z.object({
  member: z.string(),
  offset: z.number(),
  /** By the id of the reply, since each of its lines repeats its usage. */
  replies: z.record(z.string(), usageRecordSchema),
  letters: z.array(z.object({ from: z.string(), text: z.string(), summary: text, at: z.number() })),
  states: z.array(z.object({ state: memberStateSchema, at: z.number(), detail: text })),
  spawns: z.array(claudeMemberSchema),
  /** The last status that the member gave each task. */
  statuses: z.record(z.string(), z.object({ status: z.string(), at: z.number() })),
  lastAt: z.number(),
});
export type Digest = z.infer<typeof digestSchema>;

export function emptyDigest(member: string): Digest {
  return {
    member,
    offset: 0,
    replies: {},
    letters: [],
    states: [],
    spawns: [],
    statuses: {},
    lastAt: 0,
  };
}

const spawnedSchema = z.object({
  status: z.literal('teammate_spawned'),
  name: z.string(),
  prompt: text,
  agent_type: text,
  model: text,
  color: text,
  plan_mode_required: lenient(z.boolean()),
});
const statusChangeSchema = z.object({ taskId: z.string().regex(/^\d+$/), status: z.string() });

function stateAfter({ type, message, isApiErrorMessage }: ChatLine): MemberState {
  if (isApiErrorMessage) return 'failed';
  const last = message.content.at(-1);
  if (type === 'user') return last?.text?.startsWith('[Request interrupted') ? 'idle' : 'working';
  return last?.type === 'text' && message.stop_reason !== 'tool_use' ? 'idle' : 'working';
}

function usageOf({ message, at }: ChatLine, member: string): UsageRecord | undefined {
  const { usage, model = '' } = message;
  if (!usage || model === '<synthetic>') return undefined;
  const { input_tokens: input, output_tokens: output } = usage;
  const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = usage;
  return { at, member, model, purpose: 'turn', input, output, cacheRead, cacheWrite, cost: null };
}

function take(digest: Digest, line: ChatLine): void {
  const { at, message } = line;
  const usage = usageOf(line, digest.member);
  if (usage) digest.replies[`reply ${message.id ?? line.id}`] = usage;

  for (const block of message.content) {
    if (line.type === 'user' && block.text !== undefined) {
      digest.letters.push(...lettersIn(block.text).map((letter) => ({ ...letter, at })));
    }
    const change = block.name === 'TaskUpdate' && statusChangeSchema.safeParse(block.input).data;
    if (change) digest.statuses[change.taskId] = { status: change.status, at };
  }

  const result = line.toolUseResult as { status?: unknown } | null | undefined;
  const spawned = result?.status === 'teammate_spawned' && spawnedSchema.safeParse(result).data;
  if (spawned) {
    const { agent_type: agentType, plan_mode_required: planModeRequired } = spawned;
    digest.spawns.push(
      claudeMemberSchema.parse({ ...spawned, agentType, planModeRequired, joinedAt: at }),
    );
  }

  // A line that was written late says nothing of the present.
  if (at < digest.lastAt) return;
  digest.lastAt = at;
  const state = stateAfter(line);
  if (digest.states.at(-1)?.state === state) return;
  digest.states.push({
    state,
    at,
    detail: state === 'failed' ? message.content[0]?.text : undefined,
  });
  if (digest.states.length > MAX_STATES * 2) digest.states.splice(0, MAX_STATES);
}

interface Reading {
  path: string;
  team: ClaudeConfig;
  signal: AbortSignal;
}

/** Reads on from where the digest left off. */
export type Reader = (digest: Digest, reading: Reading) => Promise<void>;

/** In older versions one session may lead several teams in turn, and its lines say which. */
const isAnotherTeams = ({ teamName }: ChatLine, { name }: ClaudeConfig): boolean =>
  teamName !== undefined && name !== undefined && inboxKey(teamName) !== inboxKey(name);

async function takeLines(
  digest: Digest,
  { path, team, signal }: Reading,
  isWanted: (line: FileLine) => boolean,
): Promise<void> {
  let sliceStart = performance.now();
  for await (const line of linesFrom(path, digest.offset)) {
    if (performance.now() - sliceStart > SLICE_MS) {
      await setImmediate();
      sliceStart = performance.now();
    }
    if (signal.aborted || isUnfinished(line)) return;
    const chat = isWanted(line) ? chatLineOf(line) : undefined;
    if (chat && !isAnotherTeams(chat, team)) take(digest, chat);
    digest.offset = line.end;
  }
}

export const readAll: Reader = (digest, reading) => takeLines(digest, reading, () => true);

/** Mail and spawns both have this word, and looking for bytes is far quicker than parsing. */
const TEAMMATE = Buffer.from('teammate');
const ABOUT_REQUESTS = /request(Id|_id)\\"|\[Plan Approved\]|teammate_spawned/;

/** Takes only what requests are pieced together from: their mail, spawns, and the last line. */
export const readRequests: Reader = async (digest, reading) => {
  await takeLines(
    digest,
    reading,
    ({ bytes }) => bytes.includes(TEAMMATE) && ABOUT_REQUESTS.test(bytes.toString('latin1')),
  );
  for await (const line of linesBefore(reading.path)) {
    const chat = chatLineOf(line);
    if (!chat) continue;
    digest.lastAt = Math.max(digest.lastAt, chat.at);
    return;
  }
};
