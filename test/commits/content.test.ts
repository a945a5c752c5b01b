import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { classifyContent } from '../../lib/commits/content.ts';
import { linkLine, mergeNotes, parseLink } from '../../lib/commits/links.ts';
import { jsonLines, promptLine, TRANSCRIPT } from '../support/commits.ts';

function classify(content: string | Buffer) {
  const bytes = Buffer.from(content);
  return classifyContent({ size: bytes.length, start: (length) => bytes.subarray(0, length) });
}

const kindOf = (content: string | Buffer) => classify(content)?.kind;

test('a transcript is known however it was saved, cut or begun', () => {
  const forms = {
    'one line with no end': JSON.stringify(promptLine('hi')),
    'byte-order mark and CRLF': `\uFEFF${TRANSCRIPT.replaceAll('\n', '\r\n')}`,
    'UTF-16': Buffer.from(`\uFEFF${TRANSCRIPT}`, 'utf16le'),
    'blank lines': `\n\n${TRANSCRIPT}`,
    'torn last line': `${jsonLines(promptLine('hi'))}{"type":"assi`,
    'unknown first lines': jsonLines({ type: 'summary' }, { type: 'new-kind' }) + TRANSCRIPT,
    'a huge first line': jsonLines({ type: 'image', data: 'x'.repeat(3e6) }) + TRANSCRIPT,
  };
  for (const [name, content] of Object.entries(forms)) assert.equal(kindOf(content), 'transcript', name);
});

test('prompt histories are known', () => {
  const claude = { display: 'hi', pastedContents: {}, timestamp: 1, project: '/p' };
  assert.deepEqual(classify(jsonLines(claude)), { kind: 'prompt history', agent: 'claude' });
  assert.deepEqual(classify(jsonLines({ session_id: 'a', ts: 1, text: 'hi' })), {
    kind: 'prompt history',
    agent: 'codex',
  });
});

test('ordinary JSON Lines, quotations and binaries are nothing', () => {
  const line = jsonLines(promptLine('hi'));
  const others = {
    events: jsonLines({ type: 'click', sessionId: 's', timestamp: 1 }, { type: 'session', id: 3 }),
    'training data': jsonLines({ messages: [{ role: 'user', content: 'hi' }] }),
    manual: `# Format\n\n\`\`\`json\n${TRANSCRIPT}\`\`\`\n`,
    'manual that opens with a quotation': `${line}\nThat is a line.\nEach has a type.\n`,
    'a quotation inside JSON': JSON.stringify({ example: TRANSCRIPT }),
    binary: Buffer.from([0x7b, 0, 0xff, 0x0a, 0x7d]),
    empty: '',
  };
  for (const [name, content] of Object.entries(others)) assert.equal(classify(content), undefined, name);
});

test('no more than 16 MiB of a file is asked for, and 16 KiB of one that is no JSON', () => {
  for (const [opening, most] of [
    ['{"a":"', 2 ** 24],
    ['PNG', 2 ** 14],
  ] as const) {
    const asked = [];
    const start = (length) => (
      asked.push(length),
      Buffer.alloc(length, 'x').fill(opening, 0, opening.length)
    );
    assert.equal(classifyContent({ size: 1e9, start }), undefined);
    assert.equal(Math.max(...asked), most);
  }
});

test('no content makes the check fail', () => {
  const keys = fc.constantFrom(
    'threads',
    'projects',
    'sessions',
    'transcript',
    'session_file',
    'path',
    'type',
    'payload',
    'sessionId',
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, [], '/a', '..', 'session_meta'),
      fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const content = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.array(value, { maxLength: 3 }).map((lines) => jsonLines(...(lines as object[]))),
  );
  fc.assert(
    fc.property(content, (bytes) => void classify(bytes)),
    { seed: 5, numRuns: 500 },
  );
});

test('merging notes keeps every session once, every time and every foreign line', () => {
  const link = fc.record({
    agent: fc.constantFrom('a', 'b'),
    session: fc.constantFrom('1', '2'),
    times: fc.array(fc.constantFrom('2026-01-01T00:00:00.000Z', '2026-01-02T00:00:00.000Z')),
  });
  const foreign = fc.oneof(
    fc.constant('{"version":2,"agent":"a","session":"1"}'),
    fc.string().filter((text) => text.trim() !== ''),
  );
  const property = fc.property(fc.array(link), fc.array(foreign), (links, others) => {
    const merged = mergeNotes([...links.map(linkLine), ...others]);
    const lines = merged.split('\n');
    for (const { agent, session, times } of links) {
      const same = lines.map(parseLink).filter((kept) => kept?.agent === agent && kept.session === session);
      assert.equal(same.length, 1);
      assert.ok(times.every((time) => same[0].times.includes(time)));
    }
    assert.ok(others.every((line) => lines.includes(line)));
    assert.equal(mergeNotes([merged, merged]), merged);
  });
  fc.assert(property, { seed: 5 });
});
