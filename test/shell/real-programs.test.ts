// The rows of formatters and package managers, checked against the programs that the test command installs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { contains } from '../../lib/paths/containment.ts';
import { traceCommand } from '../../lib/shell/trace.ts';
import { createSandbox, fingerprint, repository } from '../support/sandbox.ts';
import { toolPackage, toolProgram } from '../support/tools.ts';

const box = createSandbox({ after });
const FILES = {
  'package.json': JSON.stringify({
    name: 'app',
    workspaces: ['part'],
    scripts: { fmt: 'prettier --write x.js' },
  }),
  'part/package.json': JSON.stringify({ name: 'part', version: '1.0.0' }),
  'dep/package.json': JSON.stringify({ name: 'dep', version: '1.0.0' }),
  'x.js': 'a  =  1\n',
  'src/x.py': 'import os\na  =  1\n',
};
for (const program of [
  join(repository, 'node_modules/.bin/prettier'),
  toolPackage('.bin/pnpm'),
  toolProgram('ruff'),
])
  fs.symlinkSync(program, join(box.folder('bin'), program.split('/').at(-1)));
const env = { PATH: `${box.path('bin')}:${box.env.PATH}`, npm_config_offline: 'true', RUFF_NO_CACHE: 'true' };

/** What the tracer foresees, and which files then change. */
async function tryOut(command: string) {
  const cwd = box.path('app');
  fs.rmSync(cwd, { recursive: true, force: true });
  for (const [name, text] of Object.entries(FILES)) box.write(join(cwd, name), text);
  const foreseen = traceCommand(command, { cwd, home: box.home, shell: 'sh' }).effects.map(
    ({ path }) => path,
  );
  const before = fingerprint(cwd);
  const { stdout, stderr } = await box.run('sh', ['-c', command], { cwd, env });
  const changed = Object.entries(fingerprint(cwd, /node_modules/)).flatMap(([name, digest]) =>
    digest === before[name] ? [] : join(cwd, name),
  );
  return { foreseen, changed, said: `${command}\n${stdout}${stderr}` };
}

test('what a formatter or a package manager is said to write, it writes', async () => {
  for (const command of [
    'prettier --write -c x.js',
    'pnpm prettier --write x.js',
    'cd src && npm run fmt',
    'npm install',
    'npm install -w part ./dep',
    'npm pkg set private=true',
    'ruff -q format',
    'ruff --config "line-length = 80" format src/x.py',
    'ruff check --fix-only --select F401 src',
  ]) {
    const { foreseen, changed, said } = await tryOut(command);
    assert.ok(foreseen.length > 0, said);
    for (const path of foreseen)
      assert.ok(
        changed.some((file) => contains(path, file)),
        `${path}: ${said}`,
      );
  }
});

test('one that is said to write nothing, writes nothing', async () => {
  for (const command of [
    'prettier -c x.js',
    'npm install --dry-run',
    'npm pkg get name',
    'ruff format --stdin-filename src/x.py - < src/x.py',
    'ruff check --fix --stdin-filename src/x.py < src/x.py',
    'ruff -q format --check',
  ]) {
    const { foreseen, changed, said } = await tryOut(command);
    assert.deepEqual([foreseen, changed], [[], []], said);
    assert.doesNotMatch(said, /not found/);
  }
});
