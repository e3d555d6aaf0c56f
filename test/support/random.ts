import { createHash } from 'node:crypto';

export function seeded(seed) {
  let count = 0;
  const below = (limit) =>
    createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

export function randomGraph(random, size) {
  return Array.from({ length: size }, (_, index) => ({
    op: 'create',
    ref: `t${index}`,
    subject: `Part ${index + 1}`,
    blockedBy:
      index < 3
        ? []
        : [...new Set([0, 1].map(() => `t${random.below(index)}`))].slice(random.below(2)),
  }));
}
