import type Anthropic from '@anthropic-ai/sdk';
import { type Effort, effortSchema } from '../../../shared/agent/models';
import { sha256 } from '../../lib/digest';
import { mapStrings } from '../../lib/json';
import { ENVELOPE_GUIDE } from '../envelope';
import type { Tool } from '../tools/tool';
import type { ApiMessage } from './history/history';
import { estimateTokens, isBlank } from '../../lib/text';
import type { ModelLimits, ModelRequest } from './types';

export type Params = ModelRequest['params'];

/** The start of each of an agent's requests. */
export interface Setup {
  system: Anthropic.TextBlockParam[];
  tools: Anthropic.Tool[];
  digest: string;
  tokens: number;
}

export interface ModelChoice {
  model: string;
  limits: ModelLimits;
  effort?: Effort;
}

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;
/** Keeping more free for a reply would only bring each compaction forward. */
const REPLY_ROOM = 32_000;
/** The rest allows for an estimate that is low. */
const USABLE_SHARE = 0.95;

export function setupOf(prompts: string[], tools: Tool[]): Setup {
  const texts = [ENVELOPE_GUIDE, ...prompts.filter((text) => !isBlank(text))];
  // Two of the four breakpoints: after what teammates share, and after what is this agent's own.
  const system = texts.map((text, index) => ({
    type: 'text' as const,
    text,
    ...(index >= texts.length - 2 ? BREAKPOINT : {}),
  }));
  // The order in which MCP servers happen to answer must not change the prefix.
  const definitions = tools
    .map(({ definition }) => definition)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const json = JSON.stringify([texts, definitions]);
  const digest = sha256(json).slice(0, 16);
  return { system, tools: definitions, digest, tokens: estimateTokens(json) };
}

/**
 * The other two: at the end, for the next request, and where the last request ended. A breakpoint
 * looks only twenty blocks back, and a reply with many calls adds more than that.
 */
export function withBreakpoints(messages: ApiMessage[], atEnd = true): ApiMessage[] {
  const last = messages.length - 1;
  return messages.map((message, index) => {
    const block = message.content.at(-1);
    const marked = index === last - 2 || (atEnd && index === last);
    if (!marked || (block?.type !== 'text' && block?.type !== 'tool_result')) return message;
    return { ...message, content: message.content.with(-1, { ...block, ...BREAKPOINT }) };
  });
}

const HOUR = { cache_control: { type: 'ephemeral', ttl: '1h' } } as const;

/** All of its breakpoints, since one of an hour may not follow one of five minutes. */
export function forAnHour(params: Params): Params {
  const longer = <Block extends object>(blocks: string | Block[]): string | Block[] =>
    typeof blocks === 'string'
      ? blocks
      : blocks.map((block) => ('cache_control' in block ? { ...block, ...HOUR } : block));
  const messages = params.messages.map((one) =>
    one.role === 'user' ? { ...one, content: longer(one.content) } : one,
  );
  return { ...params, system: longer(params.system ?? []), messages };
}

export const isForAnHour = ({ system }: Params): boolean =>
  Array.isArray(system) && system.some((block) => block.cache_control?.ttl === '1h');

/** The least that a reply may take, however full the context is. */
export const replyRoom = ({ maxOutput, contextWindow }: ModelLimits): number =>
  Math.min(REPLY_ROOM, maxOutput, Math.floor(contextWindow / 5));

export const usableWindow = ({ contextWindow }: ModelLimits): number =>
  Math.floor(contextWindow * USABLE_SHARE);

/** The model's own limit, as far as it fits beside a request of `size` tokens. */
const outputLimit = (limits: ModelLimits, size: number): number =>
  Math.min(limits.maxOutput, Math.max(replyRoom(limits), usableWindow(limits) - size));

/** The level that was asked for, or the highest below it that the model has. */
function effortFor({ effort, limits }: ModelChoice): Effort | undefined {
  if (!effort) return undefined;
  const levels = effortSchema.options;
  const allowed = levels.slice(0, levels.indexOf(effort) + 1);
  return allowed.findLast((level) => limits.efforts?.includes(level) ?? true);
}

/** Without the request's `size` in tokens, the reply gets only the room that is always kept. */
export function paramsFor(
  target: ModelChoice,
  { system, tools }: Pick<Setup, 'system' | 'tools'>,
  messages: ApiMessage[],
  size = Infinity,
): Params {
  const { model, limits } = target;
  const effort = effortFor(target);
  const params: Params = { model, max_tokens: outputLimit(limits, size), system, messages };
  if (tools.length > 0) params.tools = tools;
  if (limits.adaptiveThinking) params.thinking = { type: 'adaptive', display: 'summarized' };
  if (effort) params.output_config = { effort };
  // The API refuses half of a surrogate pair, which any cut can leave behind.
  return mapStrings(params, (text) => text.toWellFormed());
}
