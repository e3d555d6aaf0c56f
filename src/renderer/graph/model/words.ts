/** "a, b and c", or "a, b and 7 more". Loading `Intl.ListFormat` would hold up the first frame. */
export function listOf(items: readonly string[], most = 3): string {
  if (items.length <= 1) return items.join('');
  const named = items.slice(0, Math.min(items.length, most) - 1);
  const rest = items.slice(named.length);
  return `${named.join(', ')} and ${rest.length > 1 ? `${rest.length} more` : rest.join('')}`;
}

export const idList = (ids: readonly string[]): string => listOf(ids.map((id) => `#${id}`));
