import { shortRef } from '../../../shared/git/commit';
import { formatSize } from '../../../shared/format';
import type {
  Finding,
  Inspection,
  TrashEntry,
  Verdict,
  WorktreeView,
} from '../../../shared/git/worktree';
import { color, indent, lines, oneLine, table } from '../text';

const ITEMS_SHOWN = 10;

const VERDICTS: Record<Verdict, (text: string) => string> = {
  safe: color.green,
  'at-risk': color.yellow,
  refuse: color.red,
};

/** The first few of a list that has `total` items. */
export function showItems(items: string[], total = items.length): string {
  const shown = items.slice(0, ITEMS_SHOWN).map(oneLine);
  return indent(lines(...shown, total > shown.length && `and ${total - shown.length} more`));
}

/** What a clean-up left, each with its reason. Nothing if it left nothing. */
export function showKept(reasons: Record<string, string>): string | undefined {
  const kept = Object.entries(reasons).map((entry) => entry.join(': '));
  return kept.length > 0 ? `These stay:\n${indent(lines(...kept))}` : undefined;
}

function showFindings(findings: Finding[]): string {
  return lines(
    ...findings.map(({ text, items, count }) => lines(text, count > 0 && showItems(items, count))),
  );
}

export function showInspection({ path, verdict, findings, deletes }: Inspection): string {
  return lines(
    `${VERDICTS[verdict](verdict)}  ${path}`,
    indent(findings.length > 0 ? showFindings(findings) : 'Removing it loses nothing.'),
    deletes !== undefined && indent(`Its branch ${deletes} would go to the trash with it.`),
  );
}

function showOwner({ owner, main }: WorktreeView): string {
  switch (owner.kind) {
    case 'member':
      return `${owner.name} (${owner.team}${owner.live ? ', live' : ''})`;
    case 'try-it':
      return `Try it (${owner.team})`;
    case 'merge':
      return `merge into ${owner.into}`;
    case 'claude-code':
      return 'Claude Code';
    case 'other':
      return main ? 'you' : '-';
  }
}

function showVerdict({ main, kept, verdict }: WorktreeView): string {
  if (main) return 'checkout';
  return kept ? 'kept' : VERDICTS[verdict](verdict);
}

function showSize({ missing, size }: WorktreeView): string {
  if (missing) return 'gone';
  return size === undefined ? '-' : formatSize(size);
}

export function showWorktrees(worktrees: WorktreeView[]): string {
  const rows = worktrees.map((worktree) => {
    const { path, branch, head, ahead, behind, changes } = worktree;
    return [
      showVerdict(worktree),
      showOwner(worktree),
      branch ?? `(${shortRef(head)})`,
      ...[ahead, behind, changes].map((number) => String(number ?? '-')),
      showSize(worktree),
      path,
    ];
  });
  return table(rows, ['VERDICT', 'OWNER', 'BRANCH', 'AHEAD', 'BEHIND', 'CHANGES', 'SIZE', 'PATH']);
}

const day = (at: number): string => new Date(at).toLocaleDateString('sv');

export function showTrash(entries: (TrashEntry & { size: number })[]): string {
  if (entries.length === 0) return 'The trash is empty.';
  const rows = entries.map(({ id, verdict, removedAt, expiresAt, size, branch, path }) => [
    id,
    VERDICTS[verdict](verdict),
    day(removedAt),
    expiresAt === undefined ? 'never' : day(expiresAt),
    formatSize(size),
    branch ?? '-',
    path,
  ]);
  return lines(
    table(rows, ['ID', 'WAS', 'REMOVED', 'EXPIRES', 'SIZE', 'BRANCH', 'PATH']),
    `${formatSize(entries.reduce((sum, { size }) => sum + size, 0))} in all.`,
  );
}

export function showLoss({ path, findings }: TrashEntry): string {
  return lines(
    path,
    indent(findings.length > 0 ? showFindings(findings) : 'It was safe to remove.'),
  );
}
