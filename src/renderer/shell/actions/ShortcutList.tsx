import type { ReactNode } from 'react';
import { useRegistry } from '../../state/actions';
import { Dialog } from '../../ui/overlays/Dialog';
import { Kbd } from '../../ui/Kbd';
import styles from './Palette.module.css';

export function ShortcutList({ onClose }: { onClose: () => void }): ReactNode {
  const actions = useRegistry((state) => state.actions);
  const shortcuts = actions.flatMap(({ keys, ...rest }) =>
    keys === undefined ? [] : { keys, ...rest },
  );

  return (
    <Dialog
      title="Keyboard shortcuts"
      description="Those of the view that is open. The command palette has every command."
      size="large"
      onClose={onClose}
    >
      <div className={styles.shortcuts} tabIndex={0} role="group" aria-label="Shortcuts">
        {Array.from(
          Map.groupBy(shortcuts, ({ group }) => group),
          ([group, list]) => (
            <section key={group}>
              <h3>{group}</h3>
              <dl>
                {list.map(({ id, title, keys }) => (
                  <div key={id}>
                    <dt>{title.replace('…', '')}</dt>
                    <dd>
                      <Kbd keys={keys} />
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ),
        )}
      </div>
    </Dialog>
  );
}
