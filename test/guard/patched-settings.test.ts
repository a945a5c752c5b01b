import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { actAs } from '../support/callers.ts';
import { createSandbox } from '../support/sandbox.ts';

test("a patch is asked about just when it changes rootbound's settings", async (t) => {
  const box = createSandbox(t);
  const files = { '.rootbound.json': '{}\n', 'src/.rootbound.json': '{}\n', 'a.txt': 'a\n' };
  const main = box.repo('äpp', files);
  const settings = `${main}/.rootbound.json`;
  for (const [name, change] of Object.entries({
    edit: 'echo 1 > .rootbound.json',
    inner: 'echo 1 > src/.rootbound.json',
    long: 'seq 30000 > .a && echo 1 > .rootbound.json',
    removal: 'rm .rootbound.json',
    rename: 'mv .rootbound.json "größe 1"',
    quote: 'cp ../edit a.txt',
  })) {
    const script = `${change} && git add -A && git diff --cached > ../${name} && git reset -q --hard`;
    assert.equal((await box.run('sh', ['-c', script], { cwd: main })).status, 0);
  }
  box.write('plain', '--- .rootbound.json.orig\t2020\n+++ .rootbound.json\t2020\n@@ -1 +1 @@\n-{}\n+1\n');
  box.write('crlf', box.read('edit').replaceAll('\n', '\r\n'));
  for (const [line, changes] of Object.entries({
    'git apply ../edit': true,
    'git apply --index -p 1 ../inner ../edit': true,
    'git apply < ../edit': true,
    'cat ../edit | git apply -': true,
    [`cat > ../new <<'END'\n${box.read('edit')}END\ngit apply ../new`]: true,
    'git apply ../long': true,
    'git apply ../removal': true,
    'git apply ../rename': true,
    'git apply -p2 ../inner': true,
    'git apply -p0 ../plain': true,
    'patch -p1 < ../edit': true,
    'patch -p1 < ../crlf': true,
    'patch -i ../inner': true,
    'patch -d src/.. -p0 -i ../plain': true,
    'git apply ../inner': false,
    'git apply ../quote': false,
    'git apply --check ../edit': false,
    'git apply --cached ../edit': false,
    "git apply --exclude '*.json' ../long": false,
    'git apply --include=.a ../long': false,
    'git apply --directory src ../edit': false,
    'cd src && git apply ../../edit': false,
    'patch -p1 < ../inner': false,
    'patch -d src -p1 < ../edit': false,
    'patch --dry-run -p1 < ../edit': false,
    'patch -p1 -o ../out < ../edit': false,
  }))
    await t.test(line.split('\n')[0], async () => {
      box.git(main, 'reset', '--hard');
      box.git(main, 'clean', '-fd');
      const objection = await actAs(box, 'me').judge(main, line);
      await box.run('bash', ['-c', line], { cwd: main });
      const isChanged = !fs.existsSync(settings) || box.read(settings) !== '{}\n';
      assert.deepEqual([objection?.decision, isChanged], [changes ? 'ask' : undefined, changes]);
    });
});
