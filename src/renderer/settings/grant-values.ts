import { describeIssues } from '../../shared/errors';
import {
  GRANT_KINDS,
  type SomeGrants,
  someGrantsSchema,
  whyNoDomain,
} from '../../shared/project/sandbox';

/** Grants as a form holds them: one item a line. */
export type GrantValues = Record<(typeof GRANT_KINDS)[number], string>;

export function toGrantValues(grants: SomeGrants = {}): GrantValues {
  const entries = GRANT_KINDS.map((kind) => [kind, (grants[kind] ?? []).join('\n')]);
  return Object.fromEntries(entries) as GrantValues;
}

/** Leaves out the empty lists, and names the first item that cannot be granted. */
export function toGrants(values: Partial<GrantValues>): SomeGrants {
  const entries = GRANT_KINDS.flatMap((kind) => {
    const items = (values[kind] ?? '')
      .split(kind === 'write' || kind === 'outside' ? '\n' : /[\s,]+/)
      .map((text) => text.trim())
      .filter(Boolean)
      .map((text) => {
        const item = kind === 'ports' ? Number(text) : text;
        const { error } = someGrantsSchema.shape[kind].unwrap().element.safeParse(item);
        const problem =
          error && (kind === 'ports' ? 'a port is a number up to 65535' : describeIssues(error));
        const why = problem ?? (kind === 'domains' ? whyNoDomain(text) : undefined);
        if (why === undefined) return item;
        throw new Error(`The sandbox cannot take “${text}”: ${why}.`);
      });
    return items.length > 0 ? [[kind, items] as const] : [];
  });
  return Object.fromEntries(entries);
}
