import { memo, type ReactNode } from 'react';
import type { Token } from '../code/highlight';
import { CodeTokens } from '../code/CodeTokens';
import styles from './diff.module.css';
import { cutTokens, type DiffLine, placeInPatch } from './patch';

const TAGS: Partial<Record<DiffLine['kind'], 'ins' | 'del'>> = { added: 'ins', removed: 'del' };

interface LineProps {
  line: DiffLine;
  index: number;
  tokens?: Token[];
  /** Given if the line can be commented on. */
  tabIndex?: number;
  onComment: (index: number) => void;
}

export const Line = memo(function Line(props: LineProps): ReactNode {
  const { line, index, tokens = [{ text: line.text }], tabIndex, onComment } = props;
  const place = placeInPatch(line);
  const [before, changed, after] = line.changed ? cutTokens(tokens, line.changed) : [tokens];
  const gutter = { className: styles.gutter, 'data-old': line.oldLine, 'data-new': line.newLine };
  const Text = TAGS[line.kind] ?? 'span';
  return (
    <div className={styles.line} data-kind={line.kind}>
      {place && tabIndex !== undefined ? (
        <button
          type="button"
          {...gutter}
          data-index={index}
          tabIndex={tabIndex}
          aria-label={`Comment on ${place.side === 'old' ? 'removed line' : 'line'} ${place.line}`}
          onClick={() => onComment(index)}
        />
      ) : (
        <span {...gutter} />
      )}
      <Text className={styles.text}>
        <CodeTokens tokens={before} />
        {changed && (
          <mark>
            <CodeTokens tokens={changed} />
          </mark>
        )}
        {after && <CodeTokens tokens={after} />}
      </Text>
    </div>
  );
});
