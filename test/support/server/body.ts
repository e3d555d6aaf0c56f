import { z } from 'zod';

const cacheControl = z
  .strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() })
  .nullish();

const text = z.strictObject({
  type: z.literal('text'),
  text: z.string().regex(/\S/, 'text content blocks must contain non-whitespace text'),
  citations: z.array(z.unknown()).nullish(),
  cache_control: cacheControl,
});

const base64 = (mediaTypes: string[]): z.ZodType =>
  z.strictObject({
    type: z.literal('base64'),
    media_type: z.enum(mediaTypes),
    data: z.base64().min(1),
  });

const image = z.strictObject({
  type: z.literal('image'),
  source: base64(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
  cache_control: cacheControl,
});

const document = z.looseObject({
  type: z.literal('document'),
  source: z.looseObject({ type: z.string() }),
  cache_control: cacheControl,
});

const callId = z.string().regex(/^[\w-]+$/);

const toolUse = z.strictObject({
  type: z.literal('tool_use'),
  id: callId,
  name: z.string().min(1),
  input: z.record(z.string(), z.unknown()),
  caller: z.unknown().optional(),
  cache_control: cacheControl,
});

const blocksOr = <T extends z.ZodType>(block: T): z.ZodType<z.output<T>[]> =>
  z.preprocess(
    (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
    z.array(block),
  );

const toolResult = z
  .strictObject({
    type: z.literal('tool_result'),
    tool_use_id: callId,
    content: z.preprocess(
      (content) => (content === '' ? [] : (content ?? [])),
      blocksOr(z.discriminatedUnion('type', [text, image, document])),
    ),
    is_error: z.boolean().optional(),
    cache_control: cacheControl,
  })
  .refine(
    (result) => !result.is_error || result.content.length > 0,
    'content cannot be empty if `is_error` is true',
  );

const thinking = z.strictObject({
  type: z.literal('thinking'),
  thinking: z.string(),
  signature: z.string(),
});

const redactedThinking = z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() });

const message = z
  .discriminatedUnion('role', [
    z.strictObject({
      role: z.literal('user'),
      content: blocksOr(z.discriminatedUnion('type', [text, image, document, toolResult])),
    }),
    z.strictObject({
      role: z.literal('assistant'),
      content: blocksOr(z.discriminatedUnion('type', [text, toolUse, thinking, redactedThinking])),
    }),
  ])
  .refine(({ content }) => content.length > 0, 'all messages must have non-empty content');

const JSON_TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'] as const;

/** The keywords of JSON Schema 2020-12 that generators get wrong. */
const jsonSchema: z.ZodType = z.lazy(() => z.union([z.boolean(), schemaObject]));
const schemaObject = z.looseObject({
  type: z.union([z.enum(JSON_TYPES), z.array(z.enum(JSON_TYPES))]).optional(),
  properties: z.record(z.string(), jsonSchema).optional(),
  required: z.array(z.string()).optional(),
  items: jsonSchema.optional(),
  enum: z.array(z.unknown()).optional(),
  prefixItems: z.array(jsonSchema).min(1).optional(),
  additionalProperties: jsonSchema.optional(),
  patternProperties: z.record(z.string(), jsonSchema).optional(),
  $defs: z.record(z.string(), jsonSchema).optional(),
  definitions: z.record(z.string(), jsonSchema).optional(),
  not: jsonSchema.optional(),
  anyOf: z.array(jsonSchema).min(1).optional(),
  oneOf: z.array(jsonSchema).min(1).optional(),
  allOf: z.array(jsonSchema).min(1).optional(),
  exclusiveMinimum: z.number().optional(),
  exclusiveMaximum: z.number().optional(),
});
const notAtTheTop = z
  .undefined('input_schema does not support oneOf, allOf, or anyOf at the top level')
  .optional();

const tool = z.strictObject({
  type: z.literal('custom').nullish(),
  name: z.string().regex(/^[\w-]{1,128}$/),
  description: z.string().optional(),
  input_schema: schemaObject.extend({
    type: z.literal('object'),
    properties: z.record(z.string().regex(/^[\w.-]{1,64}$/), jsonSchema).nullish(),
    anyOf: notAtTheTop,
    oneOf: notAtTheTop,
    allOf: notAtTheTop,
  }),
  strict: z.boolean().optional(),
  eager_input_streaming: z.boolean().nullish(),
  cache_control: cacheControl,
});

/** The part of `POST /v1/messages` that Kumiki has a use for. Any other field is refused. */
export const bodySchema = z.strictObject({
  model: z.string().min(1),
  max_tokens: z.number().int().min(1),
  messages: z.array(message).min(1).max(100_000),
  system: blocksOr(text).default([]),
  tools: z.array(tool).default([]),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'any', 'tool', 'none']) }).optional(),
  thinking: z.looseObject({ type: z.enum(['adaptive', 'enabled', 'disabled']) }).optional(),
  output_config: z.looseObject({}).optional(),
  stop_sequences: z.array(z.string()).optional(),
  metadata: z.looseObject({}).optional(),
  cache_control: cacheControl,
  stream: z.boolean().optional(),
});

export type Body = z.output<typeof bodySchema>;
type RequestMessage = Body['messages'][number];
export type RequestBlock = RequestMessage['content'][number];
