import { expect, test } from 'vitest';
import { remoteFolderArgument } from '../../../src/shared/hosts/remote-editor';

const CODE = '--folder-uri=vscode-remote://';

test.each([
  ['code -n', undefined, '/srv/my shop', `${CODE}ssh-remote+box/srv/my%20shop`],
  ['/opt/bin/cursor', 'ssh -T me@big', '/a', `${CODE}ssh-remote+me@big/a`],
  ['code', 'docker exec -i dev', '/a', `${CODE}attached-container+646576/a`],
  ['zed', undefined, '/a?b#c@d', 'ssh://box/a%3Fb%23c%40d'],
  ['zed', 'docker exec -i dev', '/a', undefined],
  ['code', 'ssh -p 2222 big', '/a', undefined],
  ['code', 'kubectl exec -i pod --', '/a', undefined],
  ['subl', undefined, '/a', undefined],
  ['code', undefined, '.elsewhere/a', undefined],
])('%s by way of %s opens %s as %s', (editor, via, path, argument) => {
  expect(remoteFolderArgument(editor, { name: 'box', via }, path)).toBe(argument);
});
