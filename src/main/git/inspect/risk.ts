import { plural } from '../../../shared/format';
import type { Finding } from '../../../shared/git/worktree';

/** A finding in full, before it is cut for showing. */
export interface Risk {
  kind: Finding['kind'];
  text: string;
  items: string[];
  /** What tells this state from a later one with the same items. */
  evidence?: string[];
}

const ITEMS_SHOWN = 100;

/** No risk at all if there are no items. */
export function risk(
  kind: Risk['kind'],
  items: string[],
  [one, many]: [string, string],
  evidence?: string[],
): Risk[] {
  if (items.length === 0) return [];
  return [{ kind, items, evidence, text: plural(items.length, one, many) }];
}

export function findingOf({ kind, text, items }: Risk): Finding {
  return { kind, text, items: items.slice(0, ITEMS_SHOWN), count: items.length };
}
