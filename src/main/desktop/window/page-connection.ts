import type { Connect, Connection } from '../../client/connection';
import type { MainWindow } from './window';

/** Gives the page's connection. A page that is reloaded or dies takes its watches and jobs along. */
export function pageConnection(connect: Connect, window: MainWindow): () => Connection {
  function open(): Connection {
    const connection = connect();
    connection.on((event) => window.send(event));
    return connection;
  }
  let current = open();
  window.onPageGone(() => {
    const gone = current;
    current = open();
    void gone.close();
  });
  return () => current;
}
