/** Amounts in words, the same in the window and at the command line. */

/** `1 task`, `2 tasks`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** `a, b and 3 more`. */
export function listSome(names: string[], most: number): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + more;
}

/** `950 B`, `1.2 MB`. */
export function formatSize(bytes: number): string {
  let size = bytes;
  for (const unit of ['B', 'kB', 'MB', 'GB']) {
    if (size < 999.5) return `${size.toFixed(unit !== 'B' && size < 9.95 ? 1 : 0)} ${unit}`;
    size /= 1000;
  }
  return `${size.toFixed(1)} TB`;
}

/** `950`, `12.3K`, `1.2M`. */
export function formatTokens(count: number): string {
  return count.toLocaleString('en-US', { notation: 'compact', maximumFractionDigits: 1 });
}

/** In US dollars; null where a price is unknown, or an engine reports none. */
export function formatCost(cost: number | null): string {
  if (cost === null) return 'cost unknown';
  if (cost > 0 && cost < 0.005) return '<$0.01';
  return cost.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

export function behindWarning(base: { branch: string; upstream: string; commits: number }): string {
  const { branch, upstream, commits } = base;
  return `${branch} is ${plural(commits, 'commit')} behind ${upstream}, which the team will not see. To build on the newest, pull first, or use ${upstream} as the base.`;
}
