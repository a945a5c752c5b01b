// Projects in each of git's layouts, with files of every kind, under names that look like git's own.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import type { Sandbox } from './sandbox.ts';
import { toolProgram } from './tools.ts';

export const KINDS = ['file', 'symlink', 'hard link', 'holes', 'attribute', 'acl', 'pipe', 'folder'] as const;
export const FOLDERS = [
  '',
  '/a b/-rf',
  '/caf\xe9',
  '/read-only',
  '/refs/lib',
  '/old.git/refs',
  '/.bare',
  '/objects',
];
export const NAMES = [
  'new\nline',
  '\xff\xfe',
  "it's",
  '.env',
  'Cargo.lock',
  'index.lock',
  'HEAD.lock',
  'HEAD',
];

export interface OddEntry {
  folder: string;
  name: string;
  kind: (typeof KINDS)[number];
}

export const oddEntries = fc.uniqueArray(
  fc.record({
    folder: fc.constantFrom(...FOLDERS),
    name: fc.constantFrom(...NAMES),
    kind: fc.constantFrom(...KINDS),
  }),
  { minLength: 8, maxLength: 16, selector: ({ folder, name }) => `${folder}/${name}` },
);

/** Where each has its repository, below the folder that is carried. Its checkout is `main`, beside or in that. */
export const LAYOUTS = {
  plain: undefined,
  'in a bare repository': 'app.git',
  'beside a bare repository': '.bare',
};

/** Makes a project at `top`, and returns its checkout. */
export function projectIn(
  box: Sandbox,
  top: string,
  layout: keyof typeof LAYOUTS,
  files: Record<string, string>,
) {
  const bare = LAYOUTS[layout];
  if (!bare) return box.repo(top, files);
  const origin = box.repo('tmp/origin', files);
  box.git(box.dir, 'clone', '--quiet', '--bare', '--no-hardlinks', origin, join(top, bare));
  fs.rmSync(origin, { recursive: true });
  const checkout = join(top, bare === '.bare' ? '' : bare, 'main');
  box.git(join(top, bare), 'worktree', 'add', '--quiet', checkout, 'main');
  return checkout;
}

/** Returns the contents of the files that it has made. */
export function plant(checkout: string, entries: OddEntry[]) {
  const bytes = (path: string) => Buffer.concat([Buffer.from(checkout), Buffer.from(path, 'latin1')]);
  const contents: string[] = [];
  const [shared, fresh] = [join(checkout, 'shared'), join(checkout, 'fresh')];
  fs.writeFileSync(shared, 'under many names');
  for (const [index, { folder, name, kind }] of entries.entries()) {
    // A program cannot be given a name that is not UTF-8, so each is made under a plain one.
    if (kind === 'symlink') fs.symlinkSync('../nowhere', fresh);
    else if (kind === 'hard link') fs.linkSync(shared, fresh);
    else if (kind === 'pipe') execFileSync('mkfifo', [fresh]);
    else if (kind === 'folder') fs.mkdirSync(fresh, 0o710);
    else fs.writeFileSync(fresh, `planted ${index}`, { mode: kind === 'acl' ? 0o600 : 0o644 });
    if (kind === 'holes') fs.truncateSync(fresh, 2 ** 22);
    if (kind === 'attribute') execFileSync(toolProgram('setfattr'), ['-n', 'user.tag', '-v', 'red', fresh]);
    if (kind === 'acl') execFileSync(toolProgram('setfacl'), ['-m', 'u:65534:r', fresh]);
    if (kind === 'file' || kind === 'attribute' || kind === 'acl') contents.push(`planted ${index}`);
    fs.mkdirSync(bytes(folder), { recursive: true });
    fs.renameSync(fresh, bytes(`${folder}/${name}`));
  }
  if (fs.existsSync(join(checkout, 'read-only'))) fs.chmodSync(join(checkout, 'read-only'), 0o555);
  return contents;
}
