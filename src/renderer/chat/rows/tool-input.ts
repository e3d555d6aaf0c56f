/** A model may send any input at all, so every field is read as if it might be missing. */
export function fieldOf(input: unknown, ...names: string[]): unknown {
  if (typeof input !== 'object' || input === null) return undefined;
  const fields = input as Record<string, unknown>;
  return names.map((name) => fields[name]).find((value) => value !== undefined);
}

export function inputText(input: unknown, ...names: string[]): string | undefined {
  const value = fieldOf(input, ...names);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

export function pathOf(input: unknown, worktree?: string): string | undefined {
  const path = inputText(input, 'file_path', 'notebook_path');
  return worktree && path?.startsWith(`${worktree}/`) ? path.slice(worktree.length + 1) : path;
}
