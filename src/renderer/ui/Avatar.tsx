import type { ReactNode } from 'react';
import { LEAD } from '../../shared/names';
import { memberColor } from './theme/colors';
import styles from './small.module.css';

interface AvatarProps {
  name: string;
  /** The member's `color`. */
  color?: string;
  /** In pixels. */
  size?: number;
}

/** It only decorates: show the name beside it. */
export function Avatar({ name, color, size = 22 }: AvatarProps): ReactNode {
  const [initial = '?'] = name === LEAD ? 'L' : name;
  return (
    <span
      className={styles.avatar}
      style={{ width: size, fontSize: Math.max(9, size / 2), background: memberColor(name, color) }}
      data-initial={initial.toUpperCase()}
      aria-hidden
    />
  );
}
