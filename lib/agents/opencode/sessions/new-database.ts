// Only the client knows the schema that it needs. So where it has never run, an import has it make its database.
import { spawnSync } from 'node:child_process';
import { delimiter, isAbsolute, join } from 'node:path';
import * as v from 'valibot';
import type { Root } from '../../../store/root.ts';
import { exists, realPath } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';

const TIMEOUT_MS = 120_000;

/** A relative entry of PATH could lead to a repository's own file. */
export const opencodeOnPath = ({ env }: Root): string | undefined =>
  (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, 'opencode'))
    .find((program) => exists(realPath(program)));

export const newDatabase = defineWrite('opencode-database', v.object({ file: absolutePath }), {
  summary: ({ file }) => `have OpenCode make ${file}`,
  paths: ({ file }) => [file],
  apply({ file }, { root }) {
    // Started in `/`, it loads no project's config or plugins.
    const { status, error, stderr } = spawnSync(opencodeOnPath(root) ?? '/opencode', ['db', 'SELECT 1'], {
      cwd: '/',
      env: { ...root.env, PWD: '/', OPENCODE_DB: file },
      stdio: ['ignore', 'ignore', 'pipe'],
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
    });
    if (status !== 0 || !exists(file))
      throw new Refusal(
        `\`opencode db\` did not make ${file}: ${error?.message ?? stderr.trim().slice(-300)}`,
      );
  },
  // The user may have logged in since.
  undo: () => {},
});
