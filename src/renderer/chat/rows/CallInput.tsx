import type { ReactNode } from 'react';
import { Code } from '../../ui/code/Code';
import { DiffLines } from '../../ui/diff/DiffLines';
import styles from './rows.module.css';
import { diffOf } from './tool-diff';
import { inputText } from './tool-input';

/** The input as JSON, without the fields that are shown in another way. */
function restOf(input: unknown, shown: string[]): string | undefined {
  if (typeof input !== 'object' || input === null) return JSON.stringify(input);
  const rest = Object.entries(input).filter(([name]) => !shown.includes(name));
  return rest.length === 0 ? undefined : JSON.stringify(Object.fromEntries(rest), null, 2);
}

/** All of a call's input: a command as code, a change to a file as a diff, and the rest as JSON. */
export function CallInput({ tool, input }: { tool: string; input: unknown }): ReactNode {
  const diff = diffOf(tool, input);
  const command = tool.toLowerCase() === 'bash' ? inputText(input, 'command') : undefined;
  const written = diff?.change === 'added' ? ['content'] : ['old_string', 'new_string'];
  const shown = diff ? ['file_path', ...written] : [];
  const rest = restOf(input, command ? ['command'] : shown);
  return (
    <>
      {command && <Code text={command} language="bash" />}
      {diff?.patch && (
        <div className={styles.patch}>
          <DiffLines path={diff.path} patch={diff.patch} />
        </div>
      )}
      {rest !== undefined && <Code text={rest} language="json" />}
    </>
  );
}
