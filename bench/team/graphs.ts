/** Layers of `width` tasks, each waiting for two of the layer above. */
export function layered(count, width) {
  return Array.from({ length: count }, (_, index) => {
    const above = Math.floor(index / width) * width - width;
    const blockers = above < 0 ? [] : [above + (index % width), above + ((index + 1) % width)];
    return {
      op: 'create',
      ref: `t${index}`,
      subject: `Task ${index + 1}`,
      blockedBy: blockers.map((one) => `t${one}`),
    };
  });
}
