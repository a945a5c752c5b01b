import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { decodeGuard } from '../../lib/agents/agent-comms/guard.ts';
import { killAt } from '../support/kill.ts';
import { agentCommsRoot, guardSlot, sealOf } from '../support/ledger.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';

const carry = (root, ...more) => ['carry', 'session-locations', '--root', root, ...more];
const guardOf = (root) => fs.readFileSync(`${root}/.registry-owner-guard`);
const carriedGuard = (before, after) => Buffer.concat([guardSlot(5, 2, before), guardSlot(6, 2, after)]);

test('on a snapshot, 111 paths give 104 rooted and 7 external, and the original is unchanged', async (t) => {
  const box = createSandbox(t);
  const [root, copy] = [agentCommsRoot(box), box.path('copy')];
  const [original, before] = [fingerprint(root), box.read('bus/registry.json')];
  await box.ok(['snapshot', copy, '--root', root]);
  const { counts } = await box.json(carry(copy, '--apply'));
  assert.deepEqual(counts, { rooted: 104, external: 7, historyRooted: 1, historyExternal: 1, resealed: 1 });
  const after = box.read('copy/registry.json');
  assert.equal(
    after,
    before.replace(/(?<="session_file": )".*"/g, (path) => `{"path": ${path.replace(`${root}/`, '')}}`),
  );
  assert.deepEqual(guardOf(copy), carriedGuard(before, after));
  assert.equal(fs.statSync(`${copy}/.registry-owner-guard`).mode & 0o777, 0o600);

  const catalogue = box.read('copy/history_sources.json');
  assert.ok(catalogue.includes(sealOf(fs.statSync(`${copy}/history/a/registry.json`, { bigint: true }))));
  assert.ok(catalogue.includes('9007199254740993'));
  const [{ root: folder, provenance }] = JSON.parse(catalogue);
  assert.equal(folder, `${copy}/history/a`);
  assert.deepEqual(provenance.threads, {
    a: { session_file: { path: 'a.jsonl' } },
    b: { session_file: { path: `${root}/b.jsonl` } },
  });

  assert.equal((await box.json(carry(copy, '--apply'))).changed, 0);
  const sessions = await box.json(['sessions', '--all', '--root', copy]);
  assert.equal(sessions.length, 111);
  assert.equal(
    sessions.filter(({ transcript }) => transcript.startsWith(`${copy}/`) && fs.existsSync(transcript))
      .length,
    104,
  );

  await box.ok(['undo', '--root', copy]);
  assert.equal(box.read('copy/registry.json'), before);
  assert.equal(box.read('copy/history_sources.json'), box.read('bus/history_sources.json'));
  assert.equal((await box.json(carry(copy))).counts.rooted, 104);
  assert.deepEqual(fingerprint(root), original);
});

test('a plain copy is asked for --from', async (t) => {
  const box = createSandbox(t);
  const [root, copy] = [agentCommsRoot(box), box.path('copy')];
  fs.cpSync(root, copy, { recursive: true });
  assert.ok((await box.rootbound(carry(copy, '--apply'))).stderr.includes(`--from ${root}`));
  assert.equal((await box.json(carry(copy, '--from', root, '--apply'))).counts.rooted, 104);
});

test('a kill between any two steps of the guard is finished by a rerun', async (t) => {
  const box = createSandbox(t);
  for (const [index, step] of [
    'after 1 owner-guard$',
    'after 1 /registry.json$',
    'after 2 owner-guard$',
  ].entries()) {
    const root = agentCommsRoot(box, `bus${index}`);
    const before = box.read(`${root}/registry.json`);
    assert.equal((await box.rootbound(carry(root, '--apply'), { env: killAt(step) })).signal, 'SIGKILL');
    await box.ok(carry(root, '--apply'));
    assert.deepEqual(guardOf(root), carriedGuard(before, box.read(`${root}/registry.json`)));
    assert.equal((await box.json(carry(root))).changed, 0);
  }
});

test('a guard that does not match, or an unknown shape, is refused before any write', async (t) => {
  const box = createSandbox(t);
  const root = agentCommsRoot(box);
  const registry = box.read('bus/registry.json');
  const refused = async (cause) => {
    const before = fingerprint(root);
    assert.match((await box.rootbound(carry(root, '--apply'))).stderr, cause);
    assert.deepEqual(fingerprint(root), before);
  };
  for (const [slot, cause] of [
    [guardSlot(6, 2, 'other'), /other content/],
    [guardSlot(6, 1, registry), /pending/],
    [guardSlot(7, 2, registry), /not adjacent/],
  ] as const) {
    box.write('bus/.registry-owner-guard', Buffer.concat([guardSlot(5, 2, registry), slot]));
    await refused(cause);
  }
  fs.rmSync(`${root}/.registry-owner-guard`);
  for (const value of ['"relative"', '{"path": "../x"}', '{"path": "x", "kind": "bus"}', '7']) {
    box.write('bus/registry.json', `{"threads": {"a": {"session_file": ${value}}}}`);
    await refused(/registry\.json: "threads\.a\.session_file"/);
  }
});

test('both steps apply on the served root only with --retired', async (t) => {
  const box = createSandbox(t);
  const root = agentCommsRoot(box, 'home/.agent-comms');
  const before = fingerprint(root);
  await box.ok(carry(root));
  assert.match((await box.rootbound(carry(root, '--apply'))).stderr, /--retired/);
  assert.deepEqual(fingerprint(root), before);
  assert.equal((await box.json(carry(root, '--apply', '--retired'))).counts.rooted, 104);
  box.write('home/.local/state/agent-comms/active-route.json', JSON.stringify({ root: box.folder('new') }));
  assert.match(
    (await box.rootbound(['carry', 'tool-slots', '--apply', '--root', 'new'])).stderr,
    /--retired/,
  );
  await box.ok(['carry', 'tool-slots', '--apply', '--root', root]);
});

test('any damage to a guard is refused', () => {
  const property = fc.property(fc.nat(187), fc.integer({ min: 1, max: 255 }), (at, flip) => {
    const guard = carriedGuard('a', 'b');
    assert.throws(() => decodeGuard(guard.subarray(0, at), 'guard'), /does not match/);
    guard[at] ^= flip;
    assert.throws(() => decodeGuard(guard, 'guard'), /does not match/);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});
