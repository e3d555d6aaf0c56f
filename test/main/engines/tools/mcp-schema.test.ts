import { expect, it } from 'vitest';
import { toApiSchema } from '../../../../src/main/engines/tools/mcp/schema';
import { bodySchema } from '../../../support/server/body';

const text = { type: 'string' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const isAccepted = (input_schema) =>
  bodySchema.safeParse({
    model: 'm',
    max_tokens: 1,
    messages: [{ role: 'user', content: 'Hi' }],
    tools: [{ name: 't', input_schema }],
  }).success;

it.each([
  [
    'a tuple',
    object({ at: { items: [text, text], additionalItems: false } }),
    object({ at: { prefixItems: [text, text], items: false } }),
  ],
  [
    'a tuple among definitions',
    object({ at: { $ref: '#/definitions/Pair' } }, { definitions: { Pair: { items: [text] } } }),
    object({ at: { $ref: '#/$defs/Pair' } }, { $defs: { Pair: { prefixItems: [text] } } }),
  ],
  [
    'a reference into a tuple',
    object({ a: { items: [text] }, b: { $ref: '#/properties/a/items/0' } }),
    object({ a: { prefixItems: [text] }, b: { $ref: '#/$defs/0' } }, { $defs: { 0: text } }),
  ],
  [
    'alternatives at the top',
    {
      anyOf: [
        object({ kind: { const: 'a' }, id: text }, { required: ['kind', 'id'] }),
        object({ kind: { const: 'b' } }, { required: ['kind'] }),
      ],
    },
    object(
      { kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, id: text },
      { required: ['kind'], description: 'Give one of: kind and id; kind.' },
    ),
  ],
  [
    'a reference at the top, to a schema that holds itself',
    { $ref: '#/definitions/T', definitions: { T: object({ next: { $ref: '#/definitions/T' } }) } },
    object(
      { next: { $ref: '#/$defs/T' } },
      { required: [], $defs: { T: object({ next: { $ref: '#/$defs/T' } }) } },
    ),
  ],
  [
    'old keywords, and properties that are named like keywords',
    object(
      { id: { minimum: 0, exclusiveMinimum: true, required: true }, items: text },
      { dependencies: { id: ['items'] } },
    ),
    object({ id: { exclusiveMinimum: 0 }, items: text }, { dependentRequired: { id: ['items'] } }),
  ],
])('converts %s', (_what, given, expected) => {
  expect(isAccepted(given)).toBe(false);
  expect(toApiSchema(given)).toEqual(expected);
  expect(isAccepted(expected)).toBe(true);
});

it.each([
  [object({ a: { $ref: '#/definitions/Gone' } }), 'Gone'],
  [object({ a: { type: 'int' } }), '"type"'],
  [object({ $filter: text }), '$filter'],
  [{ type: 'array' }, 'not an object'],
  [{ anyOf: [{ $ref: '#/anyOf/0' }] }, 'too deeply'],
])('says why %j cannot be converted', (given, why) => {
  expect(() => toApiSchema(given)).toThrow(why);
});
