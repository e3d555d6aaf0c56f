import type { ReactNode } from 'react';
import styles from '../forms.module.css';

export const WAYS = {
  run: { title: 'Run at once', text: 'The lead plans, and work begins.', submit: 'Start team' },
  draft: {
    title: 'Draft first',
    text: 'The lead plans; you edit, then start.',
    submit: 'Draft the tasks',
  },
  draw: { title: 'No lead', text: 'You draw tasks and add teammates.', submit: 'Create team' },
};
export type Way = keyof typeof WAYS;

export function WayField({
  value,
  onChange,
}: {
  value: Way;
  onChange: (way: Way) => void;
}): ReactNode {
  return (
    <div className={styles.ways} role="radiogroup" aria-label="How to start">
      {(Object.keys(WAYS) as Way[]).map((way) => (
        <label key={way}>
          <input type="radio" name="way" checked={way === value} onChange={() => onChange(way)} />
          <strong>{WAYS[way].title}</strong>
          <span>{WAYS[way].text}</span>
        </label>
      ))}
    </div>
  );
}
