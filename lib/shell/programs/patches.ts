// `patch` and `git apply`: the files that a patch names.
import { basename, join, relative } from 'node:path';
import { contains } from '../../paths/containment.ts';
import { folderHolding, inFolder, type Invocation, kindOf, modify } from '../invocation.ts';
import { type Program, resolvePath, write } from '../invocation.ts';
import { type Options, parseOptions } from '../options.ts';
import { patternMatcher } from '../patterns.ts';
import { isKnown } from '../text.ts';

const MAX_PATCH_BYTES = 2 ** 24;
const BY_GIT = /^diff --git /m;
const NAME = String.raw`("(?:\\.|[^"\\\n])*"|[^\t\r\n]+)(?:\t.*)?\r?\n`;
const HEADER = new RegExp(String.raw`^(?:---|\*\*\*) ${NAME}(?:\+\+\+|---) ${NAME}(?:@@ |\*{15})`, 'gm');
const MOVE = new RegExp(String.raw`^(rename from|rename to|copy to) ${NAME}`, 'gm');

/** Undefined unless every part can be read. What a past command patched is told by its transcript. */
function patchText({ state, scope }: Invocation, files: string[]): string | undefined {
  const { disk } = scope.tracer;
  if (!disk || disk.isPast) return undefined;
  const texts = (files.length > 0 ? files : ['-']).map((typed) => {
    const file = typed === '-' ? scope.input.file : typed;
    return file === undefined ? scope.input() : disk.read(state.cwd, file, MAX_PATCH_BYTES);
  });
  return texts.includes(undefined) ? undefined : texts.join('\n');
}

/** git quotes a name as C does, byte by byte. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(parseInt(code, 8)) : ({ t: '\t', n: '\n' }[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** Without a count of the folders to strip, only the file's own name is left. */
function namesIn(text: string, strip: number | undefined, isThere: (name: string) => boolean): string[] {
  const stripped = (name: string, count = strip): string =>
    count === undefined ? basename(name) : name.split(/\/+/).slice(count).join('/');
  // Another diff may compare a file with its backup, and is then for the one that is there.
  const isGits = BY_GIT.test(text);
  const changed = [...text.matchAll(HEADER)].map(([, before = '', after = '']) => {
    const names = [after, before]
      .filter((name) => name !== '/dev/null')
      .map((name) => stripped(unquoted(name)));
    return (isGits ? undefined : names.find(isThere)) ?? names[0] ?? '';
  });
  // These lack the `a/` and `b/`.
  const moved = [...text.matchAll(MOVE)].map(([, , name = '']) =>
    stripped(unquoted(name), strip && strip - 1),
  );
  return [...new Set([...changed, ...moved])].filter((name) => name !== '' && isKnown(name));
}

/** Relative to the folder in which `git apply` runs, outside which it changes nothing. */
export function appliedFiles(call: Invocation, options: Options): string[] {
  const [text, here] = [patchText(call, options.operands), resolvePath(call, '.')];
  if (text === undefined || here === undefined) return [];
  const top = folderHolding(call, '.git') ?? here;
  const base = join(BY_GIT.test(text) ? top : here, options.value('--directory') ?? '');
  const matches = (names: string, path: string): boolean =>
    options.values(names).some((pattern) => patternMatcher(pattern)(relative(top, path)));
  const isThere = (name: string): boolean => kindOf(call, join(base, name)) === 'file';
  return namesIn(text, Number(options.value('-p') ?? 1), isThere)
    .map((name) => join(base, name))
    .filter((path) => contains(here, path) && !matches('--exclude', path))
    .filter((path) => !options.has('--include') || matches('--include', path))
    .map((path) => relative(here, path));
}

export const patch: Program = (outer) => {
  const options = parseOptions(outer.args, {
    valued:
      '-d -p -i -o -r -g -B -D -F -V -Y -z --directory --strip --input --output --reject-file --reject-format ' +
      '--get --prefix --ifdef --fuzz --version-control --basename-prefix --suffix --quoting-style --read-only',
  });
  if (options.has('--dry-run --check -C --help --version')) return;
  const call = inFolder(outer, options.value('-d --directory'));
  const file = options.value('-o --output') ?? options.operands[0];
  if (file !== undefined) return file === '-' ? undefined : write(call, file);
  const strip = options.value('-p --strip');
  const names = namesIn(
    patchText(call, options.values('-i --input').slice(-1)) ?? '',
    strip === undefined ? undefined : Number(strip),
    (name) => kindOf(call, name) === 'file',
  );
  if (names.length === 0) modify(call, '.');
  for (const name of names) write(call, name);
};
