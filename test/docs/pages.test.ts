import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, repository } from '../support/sandbox.ts';
import { COMMANDS_PAGE, commandsPage } from './commands.ts';
import { pages, readPage } from './pages.ts';
import { PICTURE, picture } from './picture.ts';

const prose = (page: string) => readPage(page).replace(/^```[^]*?^```/gm, '');

/** A page's headings, as GitHub names them in a link. */
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const links = pages.flatMap((page) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    page,
    target: path === '' ? page : join(dirname(page), path),
    anchor,
  })),
);

const code = ['lib', 'hooks', 'scripts'].flatMap((folder) =>
  fs
    .readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(ts|sh)$/.test(name))
    .map((name) => readPage(join(folder, name))),
);

const exists = (path: string) => fs.existsSync(join(repository, path));

test('every link leads to a file, and to a heading that it has', () => {
  assert.deepEqual(
    links.filter(({ target, anchor }) => !exists(target) || (anchor && !anchorsOf(target).includes(anchor))),
    [],
  );
});

test('every page is linked from another', () => {
  const isLinked = (name: string) => links.some(({ page, target }) => target === name && page !== name);
  assert.deepEqual(
    pages.filter((page) => !isLinked(page)),
    ['README.md'],
  );
});

test('every page that the code names exists', () => {
  const named = code.flatMap((text) => text.match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  assert.deepEqual(
    named.filter((page) => !exists(page)),
    [],
  );
});

test('every source file or folder that a page names exists', () => {
  const named = pages.flatMap((page) => prose(page).match(/(?<=`)(lib|test|scripts)\/[\w./-]+(?=`)/g) ?? []);
  assert.deepEqual(
    named.filter((path) => !exists(path)),
    [],
  );
});

test('every message on the troubleshooting page is one that the code has', () => {
  const cells = [...readPage('docs/guides/troubleshooting.md').matchAll(/^\| "(.*?)" +\|/gm)];
  assert.ok(cells.length > 10);
  const phrases = cells.flatMap(([, message]) => message.split('…').map((phrase) => phrase.trim()));
  const sources = code.map((text) => text.replaceAll('\\`', '`'));
  assert.deepEqual(
    phrases.filter((phrase) => !sources.some((text) => text.includes(phrase))),
    [],
  );
});

test('the reference for commands is what --help prints; else run `npm run docs`', async (t) => {
  assert.equal(readPage(COMMANDS_PAGE), await commandsPage(createSandbox(t)));
});

test("the picture shows the guides' samples; else run `npm run docs`", () => {
  assert.equal(readPage(PICTURE), picture());
});
