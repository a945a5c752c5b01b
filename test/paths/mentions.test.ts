import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ruleTwins, settingShifter } from '../../lib/agents/claude/sessions/setting-paths.ts';
import { mentionFinder } from '../../lib/paths/mentions.ts';
import type { Shift } from '../../lib/paths/shift.ts';

const moveTo = (to: string): Shift[] => [{ from: '/src/app', to, mode: 'move', trusted: true }];

const KINDS = {
  folder: [
    '/src/app/*.ts',
    'Bash(cd /src/app:*)',
    'PATH=/bin:/src/app/bin',
    'PATH=$PATH:/src/app/bin',
    'PYTHONPATH=.:/src/app',
    'file:/src/app/a',
    'postgres:///src/app/db',
    'ssh -i /src/app/key box',
    'ssh -i "/src/app/key" box',
    'ssh -o IdentityFile=/src/app/key box',
    'ssh box uptime > /src/app/log',
    "ssh box 'a; b' && ls /src/app",
  ],
  pattern: [
    'Read(//src/app*/.env)',
    '/src/app?',
    '/src/app[0-9]/a',
    '/src/app{,2}',
    '/src/app.*',
    '/src/app$N',
  ],
  remote: [
    'rsync -a . box:/src/app/',
    'scp a me@box.example:/src/app',
    'scp a box:"/src/app"',
    'rsync . [::1]:/src/app',
    'rsync . $HOST:/src/app',
    'scp a box:~/app',
    'ssh box ls /src/app',
    "ssh -i key box 'cd /tmp && ls /src/app'",
  ],
};

for (const [kind, texts] of Object.entries(KINDS)) {
  test(`a path in text is known as a ${kind}`, () => {
    const find = mentionFinder(moveTo('/src/shop'), '/src', ['folder', 'pattern', 'remote']);
    assert.deepEqual(
      texts.map((text) => [text, ...find(text).map((mention) => mention.kind)]),
      texts.map((text) => [text, kind]),
    );
  });
}

test('of the arguments of a server that runs over ssh, only its own options follow', () => {
  const settings = { db: { command: 'ssh', args: ['-i', '/src/app/key', 'box', '/src/app/serve'] } };
  const shift = settingShifter(moveTo('/src/shop'), undefined);
  assert.deepEqual(
    settings.db.args.map((text, index) => shift(text, ['db', 'args', index], settings)),
    ['-i', '/src/shop/key', 'box', '/src/app/serve'],
  );
});

test('a restriction with a wildcard gets a twin if it would no longer cover the project', () => {
  for (const [rule, to, twins] of [
    ['Read(//src/app*/.env)', '/src/shop', ['Read(//src/shop/.env)']],
    ['Read(//src/app*/.env)', '/src/app2', []],
    ['Edit(//src/app*)', '/src/a[1]', ['Edit(//src/a\\[1\\])']],
    ['Read(~/app*/keys/**)', '/src/shop', ['Read(~/shop/keys/**)']],
    ['Read(//src/*/.env)', '/src/shop', []],
    ['Read(//src/*/.env)', '/else/shop', ['Read(//else/shop/.env)']],
    ['Read(~/**/.env)', '/else/shop', ['Read(//else/shop/**/.env)']],
    ['Edit(//src/**)', '/else/shop', []],
    ['Read(//src/other*/.env)', '/else/shop', []],
    ['Bash(rm -r /src/app*)', '/src/shop', ['Bash(rm -r /src/shop*)']],
  ] as const)
    assert.deepEqual(ruleTwins(rule, true, moveTo(to), '/src'), twins, `${rule} to ${to}`);
});

test('a rule that allows by a wildcard alone does not follow the project out of its reach', () => {
  assert.deepEqual(ruleTwins('Edit(//src/*/docs/**)', false, moveTo('/else/shop'), '/src'), []);
});
