// For clients that load JavaScript in place of hooks. The file that they get only passes calls on to the launcher.
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { refuseExternalWrites } from '../../../store/root-mark.ts';
import type { Root } from '../../../store/root.ts';
import { writeDurable } from '../../../system/durable.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { Refusal } from '../../../system/refusal.ts';
import { makeFolderFor, removeMadeFolders } from './hook-file.ts';
import type { HookSetup } from '../../contract/hooks.ts';

export interface Plugin {
  agent: string;
  file: (root: Root) => string;
  /**
   * An ES module. It may call `runHook(script, payload)`, which never throws, and resolves with the codec's answer:
   * `{ refusal?, systemMessage? }`.
   */
  source: string;
}

const HEADER = '// Written by `rootbound init`, which replaces any change. `rootbound uninstall` removes it.';

const runHookSource = (root: Root, launcher: string, agent: string): string => `${HEADER}
import { execFile } from 'node:child_process';

const ROOT = ${JSON.stringify(root.path)};
const LAUNCHER = ${JSON.stringify(launcher)};

// A fault here must never stop a call, and a throw would.
const runHook = (script, payload) =>
  new Promise((resolve, reject) => {
    const options = { cwd: '/', env: { ...process.env, ROOTBOUND_ROOT: ROOT }, timeout: 60_000 };
    const child = execFile(LAUNCHER, [script, '--agent=${agent}'], options, (error, output) =>
      error ? reject(error) : resolve(output),
    );
    child.stdin.on('error', () => {}).end(JSON.stringify({ ...payload, pid: process.pid }));
  })
    .then((output) => ({ ...JSON.parse(output || '{}') }))
    .catch((error) => ({ systemMessage: \`rootbound was skipped: \${error.message}\` }));
`;

const read = (file: string): string | undefined => readText(file, LIMITS.configFile);

const isOwn = (text: string | undefined): boolean => text?.trimStart().startsWith(HEADER) === true;

export function pluginSetup({
  agent,
  file,
  source,
}: Plugin): Pick<HookSetup, 'file' | 'check' | 'install' | 'remove' | 'inspect'> {
  const wanted = (root: Root, launcher: string): string => runHookSource(root, launcher, agent) + source;
  return {
    file,
    check(root, { launcher }) {
      const text = read(file(root));
      if (text !== undefined && !isOwn(text))
        throw new Refusal(`${file(root)} is not one that rootbound wrote. Give it another name.`);
      if (text !== wanted(root, launcher)) refuseExternalWrites(root, [file(root)]);
    },
    install(root, { launcher }, memory) {
      if (read(file(root)) === wanted(root, launcher)) return false;
      const madeFolder = makeFolderFor(file(root));
      if (!memory.read() || madeFolder) memory.write({ keys: [], madeFolder });
      return writeDurable(file(root), wanted(root, launcher));
    },
    remove(root, memory, installed) {
      if (!isOwn(read(installed))) return false;
      refuseExternalWrites(root, [installed]);
      rmSync(installed);
      removeMadeFolders(dirname(installed), memory.read());
      return true;
    },
    inspect(root, launcher) {
      const text = read(file(root));
      const state = text === wanted(root, launcher) ? 'current' : 'outdated';
      return { state: isOwn(text) ? state : 'absent', plugin: false };
    },
  };
}
