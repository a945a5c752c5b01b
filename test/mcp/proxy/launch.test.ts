import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect, PROBE, project } from './connect.ts';

test('checkouts and tracked folders follow the call; files and ignored folders stay', async (t) => {
  const { box, main, outer } = project(t, {
    'docs/a.md': '',
    'tools/a.js': '',
    'build/a': '',
    'config.json': '',
  });
  for (const name of ['data/x', 'node_modules/x', 'untracked/x']) box.write(join(main, name), '');
  fs.symlinkSync(main, box.path('link'));
  const expectations = [
    [main, outer],
    [`${box.path('link')}/`, outer],
    [`--dir=${main}/src`, `--dir=${outer}/src`],
    ['.', '.'],
    ['docs', 'docs'],
    ['../app/docs', `${outer}/docs`],
    ['--repo={root}/x', `--repo=${outer}/x`],
    ['config.json', `${main}/config.json`],
    [`${main}/src/a.txt`, `${main}/src/a.txt`],
    ['--data=data', `--data=${main}/data`],
    ['state.db', `${main}/state.db`],
    ['./later.json', `${main}/later.json`],
    ['untracked', `${main}/untracked`],
    ['tools', `${main}/tools`],
    ['run', 'run'],
    ['data', 'data'],
    ['--', '--'],
    ['--version', '--version'],
    ['help', 'help'],
    ...['@scope/name', '007', '1e3', '', '--help', 'a b;$(c)', 'x'.repeat(300), box.dir].map((word) => [
      word,
      word,
    ]),
  ];
  const typed = expectations.map(([word]) => word);
  const proxy = await connect(box, main, {
    flags: ['--keep', 'tools/', '--keep', 'memory.json', '--override'],
    server: [...PROBE, ...typed],
    env: { PROBE_ROOT: '{root}/cache', PROBE_MAIN: main, PROBE_KEPT: 'memory.json' },
  });

  const there = await proxy.where(join(outer, 'src'));
  assert.deepEqual(
    there.argv,
    expectations.map(([, word]) => word),
  );
  const { PWD, PROBE_ROOT, PROBE_MAIN, PROBE_KEPT } = there.env;
  assert.deepEqual(
    [there.cwd, PWD, PROBE_ROOT, PROBE_MAIN, PROBE_KEPT],
    [outer, outer, `${outer}/cache`, main, `${main}/memory.json`],
  );
  const home = await proxy.where(main);
  assert.deepEqual(
    home.argv,
    typed.map((word) => word.replace('{root}', main)),
  );
  assert.equal(home.env.PROBE_ROOT, `${main}/cache`);
});

test('data that only the workspace has is found through a variable or a URL too', async (t) => {
  const { box, main, outer } = project(t);
  for (const name of ['app.db', 'data/x']) box.write(join(main, name), '');
  const pinned = {
    'app.db': `${main}/app.db`,
    './data': `${main}/data`,
    'sqlite:///./app.db': `sqlite:///${main}/app.db`,
    'file:./app.db?mode=ro': `file:${main}/app.db?mode=ro`,
  };
  const followed = async (value: string, args = [value]) => {
    const proxy = await connect(box, main, { server: [...PROBE, ...args], env: { PROBE_KEPT: value } });
    const { argv, env } = await proxy.where(outer);
    return [env.PROBE_KEPT, ...argv];
  };
  for (const [value, there] of Object.entries(pinned))
    assert.deepEqual(await followed(value), [there, there]);
  for (const value of ['data', 'src/a.txt', 'C.UTF-8', 'sqlite:///var/app.db'])
    assert.deepEqual(await followed(value, []), [value]);
});

test('a relative command or PATH still finds the program that the workspace has', async (t) => {
  const { box, main, inner } = project(t);
  box.write(join(main, 'node_modules/.bin/probe'), `#!/bin/sh\nexec ${PROBE.join(' ')}\n`, 0o755);
  for (const command of ['./node_modules/.bin/probe', 'probe']) {
    const proxy = await connect(box, main, {
      server: [command],
      env: { PATH: `node_modules/.bin:${box.env.PATH}` },
    });
    assert.equal((await proxy.where(inner)).cwd, inner);
  }
});

test('a workspace may be a subfolder of a worktree, with arguments that name main', async (t) => {
  const { box, main, outer } = project(t);
  const proxy = await connect(box, join(outer, 'src'), { server: [...PROBE, main, '.'] });
  const [home, there] = [await proxy.where(outer), await proxy.where(main)];
  assert.deepEqual([home.cwd, ...home.argv], [`${outer}/src`, outer, '.']);
  assert.deepEqual([there.cwd, ...there.argv], [main, main, `${main}/src`]);
});

test('wrong usage and a missing program are named', async (t) => {
  const { box, main } = project(t);
  const cases: [string[], number, RegExp][] = [
    [[], 2, /command after --/],
    [['--idle', '10', '--', 'x'], 2, /--idle must be a duration/],
    [['--max-children', '0', '--', 'x'], 2, /--max-children must be/],
    [['--', 'no-such-server'], 1, /Cannot start no-such-server in .*app: there is no such program/],
  ];
  for (const [words, status, message] of cases) {
    const result = await box.rootbound(['mcp', ...words], { cwd: main });
    assert.equal(result.status, status);
    assert.match(result.stderr, message);
  }
});
