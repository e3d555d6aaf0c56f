import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';

/** Puts TLS, with a certificate that nobody has signed, in front of a server. */
export async function behindTls({ root }, target) {
  const [key, cert] = [join(root, 'key.pem'), join(root, 'cert.pem')];
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
    const inner = connect(Number(new URL(target.url).port), '127.0.0.1');
    for (const end of [socket, inner]) end.on('error', () => undefined).unref();
    socket.pipe(inner).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { cert, url: `https://127.0.0.1:${server.address().port}` };
}
