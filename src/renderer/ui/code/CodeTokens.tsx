import type { ReactNode } from 'react';
import type { Token } from './highlight';
import styles from './Tokens.module.css';
import { splitAtUnseen } from './unseen';

function revealed(text: string): ReactNode {
  const parts = splitAtUnseen(text);
  if (parts.length === 1) return text;
  return parts.map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className={styles.unseen}>
        {part}
      </span>
    ),
  );
}

export function CodeTokens({ tokens }: { tokens: Token[] }): ReactNode {
  return (
    <span className={styles.tokens}>
      {tokens.map(({ text, className }, index) =>
        className ? (
          <span key={index} className={className}>
            {revealed(text)}
          </span>
        ) : (
          revealed(text)
        ),
      )}
    </span>
  );
}
