// Trusts Codex's hooks as a user would, by the keys and hashes that the real client lists.
import fs from 'node:fs';
import { join } from 'node:path';
import { codexProgram } from './codex.ts';
import { eventually, type Sandbox } from './sandbox.ts';

async function listCodexHooks(box: Sandbox, cwd: string) {
  const offline = ['-c', 'features.plugins=false', '-c', 'analytics.enabled=false'];
  const { child, output, done } = box.start(process.execPath, [codexProgram, ...offline, 'app-server']);
  for (const request of [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { id: 2, method: 'hooks/list', params: { cwds: [cwd] } },
  ])
    child.stdin.write(`${JSON.stringify(request)}\n`);
  const answer = await eventually(() => /^\{"id":2,.*\n/m.exec(output.stdout)?.[0], 'the list of hooks');
  child.stdin.end();
  await done;
  return JSON.parse(answer).result.data[0].hooks;
}

export async function trustCodexHooks(box: Sandbox, cwd: string) {
  for (const { key, currentHash, trustStatus } of await listCodexHooks(box, cwd)) {
    const entry = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
    if (trustStatus === 'untrusted') fs.appendFileSync(join(box.home, '.codex/config.toml'), entry);
  }
}
