import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { launcherPath, suggest } from '../../lib/store/suggest.ts';
import { cli, createSandbox } from '../support/sandbox.ts';

test("a suggested command says rootbound only where the user's PATH finds the launcher, or this build", (t) => {
  const box = createSandbox(t);
  const launcher = box.write(launcherPath(box.root), '', 0o755);
  box.write('older/dist/build.json', '{"version":"0.0.1"}');
  box.write('plugin/.claude-plugin/plugin.json', '{}');
  const older = box.write('older/bin/rootbound', '', 0o755);
  const programs = {
    link: launcher,
    global: cli,
    old: older,
    'npx/node_modules/.bin': cli,
    'plugin/bin': cli,
  };
  for (const [folder, program] of Object.entries(programs))
    fs.symlinkSync(program, `${box.folder(folder)}/rootbound`);
  for (const [path, program] of [
    ['link', 'rootbound'],
    ['empty:global', 'rootbound'],
    ['npx/node_modules/.bin:link', 'rootbound'],
    ['old:link', launcher],
    ['npx/node_modules/.bin', launcher],
    ['plugin/bin', launcher],
  ]) {
    const PATH = path
      .split(':')
      .map((folder) => box.path(folder))
      .join(':');
    assert.equal(suggest({ ...box.root, env: { ...box.env, PATH } }, 'status'), `${program} status`, path);
  }
});
