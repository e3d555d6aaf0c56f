/** What Kumiki reads of Claude Code's stream-json. It passes over every other line. */
import { z } from 'zod';

export const modelUsageSchema = z.record(
  z.string(),
  z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cacheReadInputTokens: z.number(),
    cacheCreationInputTokens: z.number(),
    costUSD: z.number(),
    contextWindow: z.number().optional(),
    /** With `unknown`, the cost is at some other model's price. */
    costBasis: z.string().optional(),
  }),
);
export type ModelUsage = z.infer<typeof modelUsageSchema>;

const text = z.object({ type: z.literal('text'), text: z.string() });
const thinking = z.object({ type: z.literal('thinking'), thinking: z.string() });
const other = z.unknown().transform(() => ({ type: 'other' as const }));

const replyBlock = z.union([
  text,
  thinking,
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() }),
  other,
]);

const resultBlock = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: z.union([z.string(), z.array(z.union([text, other]))]).default(''),
  is_error: z.boolean().default(false),
});

const streamEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ id: z.string() }) }),
  z.object({ type: z.literal('message_stop') }),
  z.object({
    type: z.literal('content_block_delta'),
    delta: z.object({ text: z.string().optional(), thinking: z.string().optional() }),
  }),
]);

const system = z.object({ type: z.literal('system') });

export const messageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('stream_event'), event: streamEvent }),
  /** A finished block of a reply. With `error`, its own words for why there is none. */
  z.object({
    type: z.literal('assistant'),
    message: z.object({ id: z.string(), content: z.array(replyBlock) }),
    error: z.string().optional(),
  }),
  z.object({
    type: z.literal('user'),
    message: z.object({ content: z.array(z.union([resultBlock, other])) }),
  }),
  /** How far a line of mail has got. */
  z.object({ type: z.literal('command_lifecycle'), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.discriminatedUnion('subtype', [
    system.extend({
      subtype: z.literal('init'),
      mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })),
    }),
    system.extend({
      subtype: z.literal('api_retry'),
      error: z.string(),
      retry_delay_ms: z.number(),
    }),
    system.extend({ subtype: z.literal('compact_boundary') }),
  ]),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean().default(true),
    result: z.string().optional(),
    errors: z.array(z.string()).default([]),
    startup_failure_reason: z.string().optional(),
    modelUsage: modelUsageSchema.catch({}),
  }),
]);
export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Type extends Message['type']> = Extract<Message, { type: Type }>;

const call = z.object({ tool_name: z.string(), tool_input: z.unknown(), tool_use_id: z.string() });

const hookSchema = z.discriminatedUnion('hook_event_name', [
  call.extend({ hook_event_name: z.literal('PreToolUse') }),
  call.extend({ hook_event_name: z.literal('PostToolUse'), tool_response: z.unknown() }),
  /** Every call of a reply has its result, and the next request waits for the answer. */
  z.object({ hook_event_name: z.literal('PostToolBatch') }),
]);
export type HookInput = z.infer<typeof hookSchema>;
export const CALLBACK_EVENTS = hookSchema.options.map(({ shape }) => shape.hook_event_name.value);

/** What it may ask of Kumiki. */
export const questionSchema = z.discriminatedUnion('subtype', [
  z.object({ subtype: z.literal('hook_callback'), input: hookSchema }),
  z.object({ subtype: z.literal('can_use_tool'), tool_use_id: z.string(), input: z.unknown() }),
]);
export type Question = z.infer<typeof questionSchema>;

export const controlSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('control_request'), request_id: z.string(), request: z.unknown() }),
  z.object({
    type: z.literal('control_response'),
    response: z.object({
      request_id: z.string(),
      response: z.unknown().optional(),
      error: z.string().optional(),
    }),
  }),
]);
