/** A commit's id is cut short, and a branch's name is left whole. */
export function shortRef(ref: string): string {
  return /^[\da-f]{40,64}$/.test(ref) ? ref.slice(0, 8) : ref;
}

export function splitMessage(message: string): { title: string; body: string } {
  const [title = '', ...rest] = message.trim().split(/\r?\n/);
  return { title, body: rest.join('\n').trim() };
}
