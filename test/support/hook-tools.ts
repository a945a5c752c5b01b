// Puts the real hook managers on a sandbox's PATH, and does what a user does with the lines that `init` prints.
import fs from 'node:fs';
import { join } from 'node:path';
import type { createGitBox } from './commits.ts';
import { toolPackage, toolProgram } from './tools.ts';

export type GitBox = ReturnType<typeof createGitBox>;

export const husky8 = `'${process.execPath}' '${toolPackage('husky-8/lib/bin.js')}'`;

/** Links programs of test/tools into a folder that comes first on PATH. */
export function useTools(box: GitBox, ...names: string[]) {
  const bin = box.folder('bin');
  const lefthook = toolPackage(`lefthook-${process.platform}-${process.arch}/bin/lefthook`);
  for (const name of names)
    fs.symlinkSync(name === 'lefthook' ? lefthook : toolProgram(name), join(bin, name));
  box.env.PATH = `${bin}:${box.env.PATH}`;
}

/** The indented lines that follow a heading. */
const linesAfter = (heading: RegExp, printed: string) =>
  new RegExp(`${heading.source}.*\\n((?: {2}.*\\n)+)`).exec(`${printed}\n`)?.[1].replace(/^ {2}/gm, '');

export async function pasteLines(box: GitBox, checkout: string, printed: string) {
  const lefthook = linesAfter(/lefthook owns/, printed);
  if (lefthook) {
    box.write(join(checkout, 'lefthook-local.yml'), lefthook);
    await box.sh(checkout, 'lefthook install');
  }
  const preCommit = linesAfter(/pre-commit owns/, printed);
  if (preCommit) {
    fs.appendFileSync(join(checkout, '.pre-commit-config.yaml'), preCommit);
    await box.sh(checkout, 'git -c core.hooksPath=/dev/null commit -qm lines .pre-commit-config.yaml');
    await box.sh(checkout, linesAfter(/Then run:/, printed));
  }
  const shared = /share the git hooks in (.*)\. Add/.exec(printed)?.[1];
  for (const [, hook, line] of shared ? printed.matchAll(/^ {2}# (\S+)\n {2}(.*)/gm) : []) {
    const file = join(shared, hook);
    const before = fs.existsSync(file) ? box.read(file).replace(/.*rootbound.*\n/, '') : '#!/bin/sh\n';
    box.write(
      file,
      before.replace('\n', () => `\n${line}\n`),
      0o755,
    );
  }
}

/** `init` in a repository, and what it asks of the user. */
export async function installAndPaste(box: GitBox, app: string) {
  await pasteLines(box, app, (await box.install(app)).notes.join('\n'));
}

export const lefthookConfig = (run: string) => `pre-commit:\n  commands:\n    team:\n      run: ${run}\n`;

export const preCommitConfig = (entry: string) =>
  `repos:\n- repo: local\n  hooks:\n  - { id: team, name: team, entry: ${entry}, language: system, stages: [pre-commit], pass_filenames: false }\n`;
