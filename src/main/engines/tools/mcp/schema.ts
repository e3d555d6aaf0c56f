/** The API takes only JSON Schema 2020-12, and one tool that is not fails every request. */
import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import { isObject } from '../../../lib/json';

type Schema = Record<string, unknown>;

const MAX_DEPTH = 64;
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'] as const;

const ONE_SCHEMA =
  /^(items|contains|not|if|then|else|propertyNames|contentSchema|additionalProperties|unevaluated(Items|Properties))$/;
const SCHEMA_LIST = /^(allOf|anyOf|oneOf|prefixItems)$/;
const SCHEMA_MAP = /^(properties|patternProperties|dependentSchemas)$/;
/** Whatever a reference leads to is copied to the new `$defs`, so nothing needs these. */
const DROPPED = /^(\$(schema|id|anchor|defs|vocabulary|(dynamic|recursive)Anchor)|id|definitions)$/;

const names = z.array(z.string()).transform((list) => [...new Set(list)]);
const type = z.enum(TYPES);
/** The keywords that hold no schema, with what 2020-12 allows for each. */
const VALUES: [RegExp, z.ZodType][] = [
  [
    /^type$/,
    type.or(
      z
        .array(type)
        .min(1)
        .transform((list) => [...new Set(list)]),
    ),
  ],
  [/^required$/, names],
  [/^dependentRequired$/, z.record(z.string(), names)],
  [/^(enum|examples)$/, z.array(z.unknown())],
  [/^(minimum|maximum|exclusiveMinimum|exclusiveMaximum)$/, z.number()],
  [/^multipleOf$/, z.number().positive()],
  [/^(min|max)(Length|Items|Properties|Contains)$/, z.number().min(0).refine(Number.isInteger)],
  [/^(title|description|pattern|format|\$comment|contentEncoding|contentMediaType)$/, z.string()],
  [/^(uniqueItems|deprecated|readOnly|writeOnly)$/, z.boolean()],
  [/^\$(dynamic|recursive)Ref$/, z.never()],
];

const mapValues = (record: Schema, map: (value: unknown) => unknown): Schema =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

/** A tool's schema of any draft, as the API takes it. What it throws says why there is none. */
export function toApiSchema(root: unknown): Anthropic.Tool.InputSchema {
  const defs = new Map<string, { name: string; schema?: unknown }>();

  function refTo(ref: unknown, depth: number): string {
    if (ref === '#') return ref;
    const target = lookUp(root, ref);
    let def = defs.get(String(ref));
    if (!def) {
      const last =
        String(ref)
          .split('/')
          .at(-1)
          ?.replace(/[^\w.-]/g, '_') ?? '';
      const isTaken = last === '' || [...defs.values()].some(({ name }) => name === last);
      def = { name: isTaken ? `${last}-${defs.size}` : last };
      defs.set(String(ref), def);
      def.schema = convert(target, depth + 1);
    }
    return `#/$defs/${def.name}`;
  }

  function convert(node: unknown, depth: number): unknown {
    if (typeof node === 'boolean') return node;
    if (!isObject(node)) throw new Error('a part of it is not a schema');
    if (depth > MAX_DEPTH) throw new Error('it is nested too deeply');
    const inner = (value: unknown): unknown => convert(value, depth + 1);
    const entries = Object.entries(modernised(node)).flatMap(([key, value]) => {
      if (DROPPED.test(key) || value === undefined) return [];
      if (value === null) return key === 'const' || key === 'default' ? [[key, value]] : [];
      if (key === '$ref') return [[key, refTo(value, depth)]];
      if (ONE_SCHEMA.test(key)) return [[key, inner(value)]];
      if (SCHEMA_LIST.test(key) && Array.isArray(value)) {
        return value.length > 0 ? [[key, value.map(inner)]] : [];
      }
      if (SCHEMA_MAP.test(key) && isObject(value)) return [[key, mapValues(value, inner)]];
      const parsed = VALUES.find(([keys]) => keys.test(key))?.[1].safeParse(value);
      if (parsed?.error || SCHEMA_LIST.test(key) || SCHEMA_MAP.test(key)) {
        throw new Error(`it has a "${key}" that JSON Schema does not allow`);
      }
      return [[key, parsed ? parsed.data : value]];
    });
    return Object.fromEntries(entries as [string, unknown][]);
  }

  const schema = convert(flattened(root ?? {}, root, 0), 0) as Schema;
  const badKey = Object.keys(schema.properties ?? {}).find((key) => !/^[\w.-]{1,64}$/.test(key));
  if (badKey !== undefined) throw new Error(`the API refuses its parameter "${badKey}"`);
  const $defs = Object.fromEntries([...defs.values()].map((def) => [def.name, def.schema]));
  return { ...schema, type: 'object', ...(defs.size > 0 && { $defs }) };
}

/** The keywords of drafts 3 to 7 under their present names, one level deep. */
function modernised({ additionalItems, dependencies, ...schema }: Schema): Schema {
  if (Array.isArray(schema.items)) {
    Object.assign(schema, { prefixItems: schema.items, items: additionalItems });
  }
  if (isObject(dependencies)) {
    const all = Object.entries(dependencies);
    const lists = all.filter(([, value]) => Array.isArray(value));
    const schemas = all.filter(([, value]) => !Array.isArray(value));
    if (lists.length > 0) schema.dependentRequired = Object.fromEntries(lists);
    if (schemas.length > 0) schema.dependentSchemas = Object.fromEntries(schemas);
  }
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[flag] === true) Object.assign(schema, { [flag]: schema[bound], [bound]: undefined });
    else if (schema[flag] === false) schema[flag] = undefined;
  }
  if (typeof schema.required === 'boolean') schema.required = undefined;
  if (schema.type === 'any') schema.type = undefined;
  return schema;
}

function lookUp(root: unknown, ref: unknown): unknown {
  const steps =
    typeof ref === 'string' && ref.startsWith('#/') ? ref.slice(2).split('/') : undefined;
  const target = steps?.reduce((node, step) => {
    const key = decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
    const holds = typeof node === 'object' && node !== null && Object.hasOwn(node, key);
    return holds ? (node as Schema)[key] : undefined;
  }, root);
  if (target === undefined) throw new Error(`it refers to ${JSON.stringify(ref)}, which it lacks`);
  return target;
}

/**
 * The API wants one plain object at the top. This one has the properties of all branches, and
 * requires what each of them does. The server still checks the rest.
 */
function flattened(node: unknown, root: unknown, depth: number): Schema {
  if (!isObject(node)) throw new Error('its input is not an object');
  // Far less deep than a schema may be, as each level can double the work.
  if (depth > 8) throw new Error('its alternatives are nested too deeply');
  const { $ref, allOf, anyOf, oneOf, ...own } = node;
  const mayBeObject = (one: unknown): boolean =>
    isObject(one) && [one.type ?? 'object'].flat().includes('object');
  if (!mayBeObject(own)) throw new Error('its input is not an object');
  const branches = (list: unknown): Schema[] =>
    (Array.isArray(list) ? list : [])
      .filter(mayBeObject)
      .map((one) => flattened(one, root, depth + 1));
  const always = [...branches($ref === undefined ? [] : [lookUp(root, $ref)]), ...branches(allOf)];
  const choices = [branches(anyOf), branches(oneOf)].filter((choice) => choice.length > 0);
  if (always.length + choices.length === 0) return own;

  const requiredBy = (one: Schema): unknown[] => (Array.isArray(one.required) ? one.required : []);
  const required = [
    ...[own, ...always].flatMap(requiredBy),
    ...choices.flatMap((choice) =>
      choice
        .flatMap(requiredBy)
        .filter((key) => choice.every((one) => requiredBy(one).includes(key))),
    ),
  ];
  const forms = new Map<string, Map<string, unknown>>();
  for (const { properties } of [own, ...always, ...choices.flat()]) {
    for (const [key, form] of Object.entries(isObject(properties) ? properties : {})) {
      forms.set(
        key,
        (forms.get(key) ?? new Map<string, unknown>()).set(JSON.stringify(form), form),
      );
    }
  }
  const properties = [...forms].map(([key, all]) => {
    const list = [...all.values()];
    return [key, list.length === 1 ? list[0] : { anyOf: list }] as const;
  });
  const hints = choices.map(
    (choice) =>
      `Give one of: ${choice.map((one) => requiredBy(one).join(' and ') || 'nothing more').join('; ')}.`,
  );
  return {
    description:
      [own.description ?? always[0]?.description, ...hints]
        .filter((text) => typeof text === 'string')
        .join(' ') || undefined,
    properties: Object.fromEntries(properties),
    required,
  };
}
