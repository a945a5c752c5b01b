import fs from 'node:fs';
import { join } from 'node:path';
import { repository, type RunOptions, type Sandbox } from '../support/sandbox.ts';

export const SETTINGS = 'home/.claude/settings.json';

export const launcher = (box: Sandbox) => join(box.config, 'rootbound/bin/rootbound');

/** A copy of the built package that can be changed or deleted, as the one in the npx cache can. */
export function packageCopy(box: Sandbox, name: string, version?: string) {
  for (const part of ['bin', 'dist', 'package.json']) {
    fs.cpSync(join(repository, part), box.path(name, part), { recursive: true });
  }
  if (version) box.write(`${name}/dist/build.json`, JSON.stringify({ version, digest: 'abc' }));
  return box.path(name, 'bin/rootbound');
}

/** Runs the SubagentStart command of a settings file, as the client does. It records `s1+a1`. */
export function runInstalledHook(box: Sandbox, options: RunOptions = {}, settings = SETTINGS) {
  const { command } = JSON.parse(box.read(settings)).hooks.SubagentStart[0].hooks[0];
  const payload = { hook_event_name: 'SubagentStart', session_id: 's1', agent_id: 'a1', cwd: box.dir };
  return box.run('/bin/sh', ['-c', command], { input: JSON.stringify(payload), ...options });
}

export const hookRecorded = (root: string) => fs.existsSync(join(root, 'rootbound/session_cwd/s1+a1'));
