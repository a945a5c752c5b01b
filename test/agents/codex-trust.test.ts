import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'smol-toml';
import { readJournals } from '../../lib/carry/journal.ts';
import { createSandbox } from '../support/sandbox.ts';

const SPELLINGS = {
  'a literal key and CRLF': (path) =>
    `# top\r\n[ projects . '${path}' ] # why\r\ntrust_level = "trusted"\r\n`,
  'a key under [projects]': (path) => `[projects]\n# why\n"${path}" = { trust_level = "trusted" }`,
  'a dotted key after a byte-order mark': (path) =>
    `\uFEFFprojects."${path}".trust_level = "trusted" # why\n`,
};

for (const [name, spell] of Object.entries(SPELLINGS)) {
  test(`config.toml with ${name} keeps all else as it is`, async (t) => {
    const box = createSandbox(t);
    const file = box.write('home/.codex/config.toml', spell(box.folder('app')));
    await box.ok(['mv', 'app', 'shop']);
    assert.equal(box.read(file), spell(box.path('shop')));
    await box.ok(['cp', 'shop', 'copy']);
    assert.equal(parse(box.read(file).trim()).projects[box.path('copy')].trust_level, 'trusted');
    await box.ok(['undo', '-C', 'copy']);
    assert.equal(box.read(file), spell(box.path('shop')));
  });
}

test('a carry of 0.2.0, whose journal has a write for each entry, is undone', async (t) => {
  const box = createSandbox(t);
  const before = `[projects."${box.folder('app')}"]\ntrust_level = "trusted"\n`;
  const file = box.write('home/.codex/config.toml', before);
  await box.ok(['mv', 'app', 'shop']);
  const [journal] = readJournals(box.root, assert.fail);
  const older = box.read(journal.file).replace(/"entries":\[\{("from":[^}]*)\}\]/, '$1');
  assert.notEqual(older, box.read(journal.file));
  box.write(journal.file, older);
  await box.ok(['undo', '-C', 'shop']);
  assert.equal(box.read(file), before);
});
