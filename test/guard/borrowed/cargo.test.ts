import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createPackageBox } from './support.ts';

const CRATE = {
  'Cargo.toml': '[package]\nname = "shop"\n',
  'macros/Cargo.toml': '',
  '.gitignore': 'target\n',
};
const config = (key: string, value: string) => `[build]\n${key} = "${value}"\n`;

const CASES = {
  'a variable': [true, ({ box }) => ({ CARGO_TARGET_DIR: box.path('shared') })],
  'a link': [true, ({ main, tree }) => fs.symlinkSync(join(main, 'target'), join(tree, 'target'))],
  "the user's config": [
    true,
    ({ box }) => void box.write('home/.cargo/config.toml', config('target-dir', 'shared')),
  ],
  "main's config, further up": [
    true,
    ({ box }) => void box.write('app/.cargo/config.toml', config('target-dir', 'target')),
  ],
  'a shared build folder': [
    true,
    ({ box }) => void box.write('home/.cargo/config.toml', config('build-dir', 'shared')),
  ],
  'no setting': [false, () => {}],
  'a relative variable': [false, () => ({ CARGO_TARGET_DIR: 'build' })],
  'a variable that names the worktree': [
    false,
    ({ box }) => ({ CARGO_TARGET_DIR: box.path('target-fix-1') }),
  ],
  'a link to a folder of its own': [
    false,
    ({ box, tree }) => fs.symlinkSync(box.folder('fast-disk'), join(tree, 'target')),
  ],
  'a build folder for each workspace': [
    false,
    ({ box }) =>
      void box.write(
        'home/.cargo/config.toml',
        config('build-dir', '{cargo-cache-home}/{workspace-path-hash}'),
      ),
  ],
  'a broken config': [false, ({ box }) => void box.write('home/.cargo/config.toml', '[build')],
};

for (const [how, [isShared, setUp]] of Object.entries(CASES)) {
  test(`with ${how}, the target folder is ${isShared ? 'shared, until the command offered is run' : 'not shared'}`, async (t) => {
    const box = createPackageBox(t);
    const main = box.repo('app', CRATE);
    const tree = box.worktree(main, join(main, 'trees/fix-1'));
    const env = setUp({ box, main, tree }) ?? {};
    const found = box.borrowed(tree, env);
    assert.deepEqual(
      found.flatMap(({ packages }) => packages),
      isShared ? [{ name: 'shop', leadsTo: main }] : [],
    );
    if (!isShared) return;
    const exported = await box.sh(tree, `${found[0].next} && env`);
    const after = Object.fromEntries(
      [...exported.matchAll(/^(CARGO\w+)=(.*)/gm)].map((match) => match.slice(1)),
    );
    assert.deepEqual(box.borrowed(tree, { ...env, ...after }), []);
  });
}
