import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { launcherPath } from '../../lib/store/suggest.ts';
import { sqliteBinary } from '../../lib/system/sqlite.ts';
import { countFlushes, countsFlushes } from '../support/mac.ts';
import { createSandbox } from '../support/sandbox.ts';

test('the kept copy is small, and on another platform names the command that mends it', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const [name] = fs.readdirSync(box.path('home/.claude/rootbound/runtime'));
  const copy = box.path('home/.claude/rootbound/runtime', name);
  const files = fs.readdirSync(copy, { recursive: true, encoding: 'utf8' });
  const bytes = files.reduce((sum, file) => sum + fs.statSync(join(copy, file)).size, 0);
  t.diagnostic(`${bytes} bytes`);
  assert.ok(bytes <= 12e6, `${bytes} bytes`);
  assert.deepEqual(
    files.filter((file) => file.endsWith('.node')),
    [sqliteBinary()],
  );

  const own = dirname(join(copy, sqliteBinary()));
  const other = join(dirname(own), 'aix-ppc64');
  fs.renameSync(own, other);
  const launch = (...args: string[]) => box.run(launcherPath(box.root), args);
  const { stderr } = await launch('once', 'k', '--', 'true');
  assert.match(stderr, /installed\s+on\s+another\s+platform/);
  assert.equal((await launch('init')).status, 1);
  const { findings } = JSON.parse((await launch('status', '--json')).stdout);
  const { next } = findings.find(({ topic }) => topic === 'launcher');
  assert.ok(stderr.includes(next), stderr);

  const origin = box.read(join(copy, 'origin.json'));
  box.write(
    join(copy, 'origin.json'),
    JSON.stringify({ folder: '/gone', spec: 'git+https://example.com/r.git' }),
  );
  assert.match((await launch('init')).stderr, /Next: npx --yes \S*example\.com\/r\.git\S* init/);
  box.write(join(copy, 'origin.json'), origin);

  await box.run('sh', ['-c', next]);
  assert.equal((await launch('once', 'k', '--', 'true')).status, 0);
  assert.ok(fs.existsSync(other), 'a shared home still works on the first machine');
});

test("the hooks use the parser that init compiled, and do without it if it is another Node's", async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const [name] = fs.readdirSync(join(box.config, 'rootbound/runtime'));
  const runtime = join(box.config, 'rootbound/runtime', name);
  const probe = `const parser = require(process.argv[1]);
    console.log(parser.isCompiled, parser.selectCommand('(git push)').rule)`;
  const load = async () =>
    (
      await box.run(process.execPath, [
        '-e',
        probe,
        join(runtime, 'dist/hooks/lib.admission.parsed-command.cjs'),
      ])
    ).stdout;
  assert.equal(await load(), 'true git push\n');
  box.write(join(runtime, 'lib.admission.parsed-command.cache'), Buffer.alloc(100));
  assert.equal(await load(), 'false git push\n');
  await box.ok(['init']);
  assert.equal(await load(), 'true git push\n');
});

test('init does not flush its copy file by file', countsFlushes, async (t) => {
  const box = createSandbox(t);
  const count = countFlushes(box);
  await box.ok(['init']);
  const flushes = count();
  assert.ok(flushes > 0 && flushes <= 60, `${flushes} flushes`);
});
