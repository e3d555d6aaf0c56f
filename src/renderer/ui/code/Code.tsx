import { Fragment, memo, type ReactNode } from 'react';
import styles from './Code.module.css';
import { CodeTokens } from './CodeTokens';
import { useHighlight } from './useHighlight';
import { CopyButton } from '../controls/CopyButton';

interface CodeProps {
  text: string;
  /** A language's name or a file extension. Without one, the text is plain. */
  language?: string;
  /** A command's output: without its colour codes, of limited height, and scrolled to its end. */
  output?: boolean;
  /** Of limited height. */
  scrolls?: boolean;
}

const ANSI_CODE = /\p{Cc}\[[\d;?]*[a-zA-Z]/gu;

/** As a terminal would leave it, with only the last state of a progress bar. */
function printed(output: string): string {
  return output
    .replace(ANSI_CODE, (code) => (code.startsWith('\x1b') ? '' : code))
    .split(/\r?\n/)
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .trimEnd();
}

/** Long lines wrap, so that no part of a command is ever out of sight. */
export const Code = memo(function Code(props: CodeProps): ReactNode {
  const { language, output, scrolls = output } = props;
  const text = output ? printed(props.text) : props.text;
  const lines = useHighlight(text, language) ?? [[{ text }]];
  return (
    <div className={styles.code} data-scrolls={scrolls} data-output={output}>
      <pre tabIndex={scrolls ? 0 : undefined}>
        <code>
          {lines.map((tokens, index) => (
            <Fragment key={index}>
              {index > 0 && '\n'}
              <CodeTokens tokens={tokens} />
            </Fragment>
          ))}
        </code>
      </pre>
      <CopyButton
        className={styles.copy}
        text={text}
        label={output ? 'Copy output' : 'Copy code'}
      />
    </div>
  );
});
