import { FlaskConical, KeyRound, Play, Plus, Users } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useEffect, useState } from 'react';
import logo from '../../../resources/icon.svg';
import { likeliestEngine } from '../../shared/agent/engines';
import { messageOf } from '../../shared/errors';
import { LOCAL } from '../../shared/hosts/host-teams';
import { saveKey } from '../settings/key';
import { showSettings } from '../settings/open';
import { useApp, useMachine } from '../state/app';
import { showNewTeam } from '../teams/open';
import { Button } from '../ui/controls/Button';
import { Field, Input } from '../ui/controls/Field';
import { useLoad } from '../ui/hooks/useLoad';
import { ActionButton } from './actions/ActionButton';
import { EngineList } from './EngineList';
import styles from './Welcome.module.css';

function KeyCard(): ReactNode {
  const [secret, setSecret] = useState('');
  const [error, setError] = useState<string>();

  function save(event: SubmitEvent): void {
    event.preventDefault();
    saveKey(LOCAL, 'apiKey', secret).catch((thrown: unknown) => setError(messageOf(thrown)));
  }

  return (
    <form className={styles.card} onSubmit={save}>
      <h3>
        <KeyRound size={16} aria-hidden /> Work on your own code
      </h3>
      <Field label="Anthropic API key" error={error}>
        <Input
          type="password"
          placeholder="sk-ant-…"
          value={secret}
          onChange={(event) => setSecret(event.target.value)}
        />
        <Button type="submit" disabled={secret === ''}>
          Save
        </Button>
      </Field>
      <button type="button" className="link small" onClick={() => showSettings('Account')}>
        Use a gateway instead
      </button>
    </form>
  );
}

/** `agent` is what a team would run on, for a user who has no key. */
function TeamCard({ agent }: { agent?: string }): ReactNode {
  return (
    <section className={styles.card}>
      <h3>
        <Users size={16} aria-hidden /> Work on your own code
      </h3>
      <p>
        Pick a repository and give a goal, or draw the tasks yourself. Your checkout changes only
        when you merge. {agent && `The team runs on your ${agent}.`}
      </p>
      <Button variant="primary" icon={Plus} keys="Mod+N" onClick={() => showNewTeam()}>
        New team…
      </Button>
    </section>
  );
}

/** The first screen, and what shows when no team is open. */
export function Welcome(): ReactNode {
  const hasKey = useApp((state) => state.hasKey);
  // The settings arrive once the first screen is drawn, which the search for engines would hold up.
  const { settings } = useMachine();
  const { data: engines = [], reload } = useLoad('engine.list', settings && {});
  // The user may be back from installing one.
  useEffect(() => {
    addEventListener('focus', reload);
    return () => removeEventListener('focus', reload);
  }, [reload]);
  const agent = hasKey ? undefined : likeliestEngine(engines)?.title;
  const canRun = hasKey || agent !== undefined;
  return (
    <div className={styles.welcome}>
      <div className={styles.content}>
        <img src={logo} alt="" width={88} height={88} />
        <h2>Put a team of agents on your repository</h2>
        <p className={styles.lead}>
          Teammates work side by side, each in its own worktree. You review one branch, and merge
          it.
        </p>
        <div className={styles.cards}>
          {canRun ? <TeamCard agent={agent} /> : <KeyCard />}
          <section className={styles.card}>
            <h3>
              <FlaskConical size={16} aria-hidden /> See it work first
            </h3>
            <p>
              A lead and three teammates build a small project. Only the model is scripted, so it
              needs no key and costs nothing.
            </p>
            <ActionButton action="app.demo" variant={canRun ? 'default' : 'primary'} icon={Play} />
          </section>
        </div>
        <EngineList engines={engines} />
      </div>
    </div>
  );
}
