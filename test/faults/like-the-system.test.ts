// A carry leaves the user's files as the system's own `mv` and `cp -a` do.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { meanwhile, otherDisk, twoDisks } from '../support/disks.ts';
import { FOLDERS, KINDS, LAYOUTS, NAMES, oddEntries, plant, projectIn } from '../support/odd-trees.ts';
import { seeded } from '../support/property.ts';
import { createSandbox } from '../support/sandbox.ts';
import { piSession } from '../support/stores.ts';
import { toolProgram } from '../support/tools.ts';

const onLinux = { skip: process.platform !== 'linux' && "needs Linux's tools for ACLs" };
const acrossDisks = { skip: onLinux.skip || twoDisks.skip };

/** ACLs are attributes too. */
const attributesUnder = (cwd: string) =>
  execFileSync(toolProgram('getfattr'), ['-RPhd', '-m', '-', '-e', 'hex', '.'], { cwd, encoding: 'latin1' })
    .split('\n\n')
    .sort();

/** All that a checkout's own files have, but for what a copy must change. */
function describe(checkout: string) {
  const lines: string[] = [];
  function visit(name: string) {
    const path = Buffer.concat([Buffer.from(checkout), Buffer.from(name, 'latin1')]);
    const stats = fs.lstatSync(path);
    const content = stats.isFile() ? createHash('sha1').update(fs.readFileSync(path)).digest('hex') : '';
    const parts = stats.isDirectory() ? [] : [stats.nlink, stats.blocks * 512 < stats.size, content];
    if (name !== '')
      lines.push([name, stats.mode.toString(8), Math.round(stats.mtimeMs), ...parts].join(' '));
    if (stats.isSymbolicLink()) lines.push(`${name} -> ${fs.readlinkSync(path)}`);
    for (const child of stats.isDirectory() ? fs.readdirSync(path, 'latin1').sort() : [])
      if (child !== '.git') visit(`${name}/${child}`);
  }
  visit('');
  return [...lines, ...attributesUnder(checkout)];
}

const ONE_OF_EACH = FOLDERS.flatMap((folder, row) =>
  NAMES.map((name, column) => ({ folder, name, kind: KINDS[(row + column) % KINDS.length] })),
);
const ALL_FILES = ONE_OF_EACH.map((entry) => ({ ...entry, kind: 'file' as const }));

for (const layout of Object.keys(LAYOUTS) as (keyof typeof LAYOUTS)[]) {
  test(
    `a checkout ${layout === 'plain' ? 'of its own' : layout} arrives as the system brings it`,
    acrossDisks,
    async (t) => {
      const property = fc.asyncProperty(oddEntries, async (entries) => {
        const [box, other] = [createSandbox(t), otherDisk(t)];
        const checkout = projectIn(box, box.path('code'), layout, { 'a.txt': 'a' });
        plant(checkout, entries);
        const at = (top: string) => describe(join(top, relative(box.path('code'), checkout)));
        execFileSync('cp', ['-a', 'code', 'twin'], { cwd: box.dir });
        await box.ok(['cp', 'code', 'copy']);
        assert.deepEqual(at(box.path('copy')), at(box.path('twin')));
        await box.ok(['undo', '-C', 'copy']);
        execFileSync('mv', ['twin', join(other, 'twin')], { cwd: box.dir, stdio: 'ignore' });
        await box.ok(['mv', 'code', join(other, 'code')]);
        assert.deepEqual(at(join(other, 'code')), at(join(other, 'twin')));
        assert.deepEqual(fs.readdirSync(box.dir), ['home', 'tmp']);
      });
      await fc.assert(property, { ...seeded(3), examples: [[ONE_OF_EACH], [ALL_FILES]], endOnFailure: true });
    },
  );
}

test("git's own locks are left out of a copy, in each of its folders", async (t) => {
  const box = createSandbox(t);
  projectIn(box, box.path('code'), 'in a bare repository', { 'a.txt': 'a' });
  const locks = [
    'refs/heads/main.lock',
    'packed-refs.lock',
    'worktrees/main/index.lock',
    'worktrees/main/HEAD.lock',
  ];
  for (const name of [...locks, 'notes.lock']) box.write(join('code/app.git', name), '');
  await box.ok(['cp', 'code', 'copy']);
  assert.deepEqual(
    [...locks, 'notes.lock'].filter((name) => fs.existsSync(box.path('copy/app.git', name))),
    ['notes.lock'],
  );
});

test('a lock in a folder that only looks like a git folder is moved', twoDisks, async (t) => {
  const [box, other] = [createSandbox(t), otherDisk(t)];
  const files = { 'notes/HEAD': 'of the table', 'notes/objects/a': 'a', 'notes/refs/lib/Cargo.lock': 'mine' };
  box.repo('app', files);
  await box.ok(['mv', 'app', join(other, 'app')]);
  assert.equal(box.read(join(other, 'app/notes/refs/lib/Cargo.lock')), 'mine');
});

for (const name of ['rootbound', 'objects']) {
  test(`new work in a copy keeps it from being undone, in a folder named ${name} beside a HEAD`, async (t) => {
    const box = createSandbox(t);
    box.repo('app', { 'notes/HEAD': 'of the table', 'notes/objects/a': 'a' });
    await box.ok(['cp', 'app', 'copy']);
    const work = box.write(`copy/notes/${name}/work.txt`, 'new');
    assert.match((await box.rootbound(['undo', '-C', 'copy'])).stderr, /later work in \S+work\.txt/);
    assert.equal(box.read(work), 'new');
  });
}

test('a copy can be undone after a commit in its original, whose checkout lies in a bare repository', async (t) => {
  const box = createSandbox(t);
  const main = projectIn(box, box.path('code'), 'in a bare repository', { 'a.txt': 'a' });
  await box.ok(['cp', 'code', 'copy']);
  box.write(join(main, 'a.txt'), 'other');
  box.git(main, 'commit', '--quiet', '--all', '--message', 'Later');
  await box.ok(['undo', '-C', 'copy']);
  assert.ok(!fs.existsSync(box.path('copy')));
});

const aclOf = (file: string) => execFileSync(toolProgram('getfacl'), ['-cnp', file], { encoding: 'utf8' });

test(
  'a file that is saved or linked during a move arrives with its ACL and its links',
  acrossDisks,
  async (t) => {
    const [box, other] = [createSandbox(t), otherDisk(t)];
    const secret = box.write(join(box.repo('app'), 'secret'), 'one', 0o600);
    execFileSync(toolProgram('setfacl'), ['-m', 'u:65534:r', secret]);
    const acl = aclOf(secret);
    const work = 'echo two > app/secret && ln app/secret app/alias';
    await box.ok(['mv', 'app', join(other, 'app')], meanwhile(['/app -> .*leaving$', work]));
    const moved = join(other, 'app/secret');
    assert.deepEqual([box.read(moved), aclOf(moved), fs.statSync(moved).nlink], ['two\n', acl, 2]);
  },
);

test('a file that a carry rewrites keeps its ACL', onLinux, async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const settings = JSON.stringify({ env: { DATA: `${app}/data` } });
  const files = [box.write('home/.claude/settings.json', settings, 0o600), piSession(box, app).transcript];
  execFileSync(toolProgram('setfacl'), ['-m', 'u:65534:r', ...files]);
  const acl = aclOf(files[0]);
  await box.ok(['mv', 'app', 'shop']);
  const [{ transcript }] = await box.json(['sessions', '-C', 'shop']);
  assert.match(box.read(files[0]), /shop\/data/);
  assert.deepEqual([files[0], transcript].map(aclOf), [acl, acl]);
});
