import type { ReactNode } from 'react';
import type { Trust } from '../../shared/contract/app';
import { LOCAL } from '../../shared/hosts/host-teams';
import type { OptionChanges } from '../../shared/team';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Button } from '../ui/controls/Button';
import { CodeTokens } from '../ui/code/CodeTokens';
import { Dialog } from '../ui/overlays/Dialog';
import { baseName } from '../ui/format';
import { Notice } from '../ui/Notice';
import styles from './forms.module.css';

const KINDS: Record<Trust['items'][number]['kind'], string> = {
  setup: 'Setup',
  teardown: 'Teardown',
  check: 'Check',
  hook: 'Hook',
  allow: 'Allow rule',
  mcp: 'MCP server',
  sandbox: 'Sandbox',
  variable: 'Environment variable',
};

interface TrustDialogProps {
  repo: string;
  trust: Trust;
  /** What will not count, trusted or not. */
  ignored: string[];
  /** With the options to run with, or with none if the user cancels. */
  onAnswer: (options?: OptionChanges) => void;
}

export function TrustDialog({ repo, trust, ignored, onAnswer }: TrustDialogProps): ReactNode {
  const host = useHost();
  async function grant(): Promise<void> {
    await callOn(host, 'repo.trust', { repo, digest: trust.digest });
    onAnswer({ ignoreUntrusted: false });
  }

  return (
    <Dialog
      title={`Trust ${baseName(repo)}?`}
      description={`Its settings name commands and rules that would run on ${host === LOCAL ? 'your computer' : host}. You are asked again if they change.`}
      size="medium"
      submit={{ label: 'Trust and go on', run: grant, cautious: true }}
      footer={
        <Button onClick={() => onAnswer({ ignoreUntrusted: true })}>Go on without them</Button>
      }
      onClose={() => onAnswer()}
    >
      <ul className={styles.trust} tabIndex={0} aria-label="What it asks to run">
        {trust.items.map(({ kind, text, file }, index) => (
          <li key={index}>
            <p>
              <strong>{KINDS[kind]}</strong> <span className="muted">in {file}</span>
            </p>
            <pre>
              <CodeTokens tokens={[{ text }]} />
            </pre>
          </li>
        ))}
      </ul>
      {ignored.length > 0 && (
        <Notice tone="info">
          {ignored.map((sentence) => (
            <p key={sentence}>{sentence}</p>
          ))}
        </Notice>
      )}
    </Dialog>
  );
}
