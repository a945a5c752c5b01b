import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  bindLocation,
  locate,
  resolveLocation,
  sameLocation,
  storeLocation,
} from '../../lib/paths/location.ts';
import { seeded } from '../support/property.ts';
import { createSandbox } from '../support/sandbox.ts';

test('a path is rooted exactly when its real path lies under the root, and then follows a copy of the root', (t) => {
  const box = createSandbox(t);
  const [root, copy] = [box.folder('root'), box.folder('copy')];
  for (const folder of ['root/a', 'root-2']) box.folder(folder);
  fs.symlinkSync('../root-2', join(root, 'out'));
  fs.symlinkSync('../root/a', box.path('root-2/in'));
  const names = fc.array(fc.constantFrom('a', '..a', 'é', 'b c', 'root', 'root-2', 'out', 'in', '.'), {
    maxLength: 5,
  });
  fc.assert(
    fc.property(fc.constantFrom('root', 'root-2'), names, (top, rest) => {
      const real = rest.reduce(
        (path, name) =>
          join(path, name)
            .replace(/\/root\/out$/, (end) => (path === root ? '/root-2' : end))
            .replace(/\/root-2\/in$/, (end) => (path === box.path('root-2') ? '/root/a' : end)),
        box.path(top),
      );
      const location = locate(`${box.path(top)}/${rest.join('/')}`, root);
      const isInside = `${real}/`.startsWith(`${root}/`);
      assert.equal(location.kind, isInside ? 'rooted' : 'external');
      assert.equal(resolveLocation(location), real);
      const read = bindLocation(JSON.parse(JSON.stringify(storeLocation(location))), copy);
      assert.ok(sameLocation(read, location));
      assert.equal(resolveLocation(read), isInside ? real.replace(root, copy) : real);
    }),
    seeded(500),
  );
});

test('a rooted location refuses "..", an absolute path, and an escape through a symlink, even a dangling one', (t) => {
  const box = createSandbox(t);
  const root = box.folder('root');
  for (const path of ['../x', 'a/../../x', 'a/..', ''])
    assert.throws(() => bindLocation({ path }, root), /cannot be a rooted location/);
  assert.throws(
    () => resolveLocation({ kind: 'rooted', path: '/etc', boundTo: root }),
    /cannot be a rooted location/,
  );
  fs.symlinkSync(box.home, join(root, 'out'));
  fs.symlinkSync('../not-yet', join(root, 'dangling'));
  for (const path of ['out/x', 'dangling'])
    assert.throws(() => resolveLocation(bindLocation({ path }, root)), /through a symlink/);
});

test('an unbound location cannot be resolved', () => {
  for (const path of ['a', '/a'])
    assert.throws(() => resolveLocation({ path } as never), /not bound to a root/);
});
