// Asks `codex app-server` for what `codex exec` cannot do.
import assert from 'node:assert/strict';
import { codexProgram } from './codex.ts';
import { eventually, type Sandbox } from './sandbox.ts';

const OFFLINE = [
  'features.plugins=false',
  'features.apps=false',
  'analytics.enabled=false',
  'model_provider="scripted"',
  'model_providers.scripted={ name = "scripted", base_url = "http://127.0.0.1:9/v1", wire_api = "responses" }',
].flatMap((setting) => ['-c', setting]);

export async function withCodexServer(box: Sandbox, work: (ask) => Promise<unknown>) {
  const { child, output, done } = box.start(process.execPath, [codexProgram, ...OFFLINE, 'app-server']);
  let id = 0;
  async function ask(method: string, params: object) {
    child.stdin.write(`${JSON.stringify({ id: ++id, method, params })}\n`);
    const answers = () =>
      output.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const { result, error } = await eventually(() => answers().find((each) => each.id === id), method);
    assert.ifError(error?.message);
    return result;
  }
  try {
    await ask('initialize', {
      clientInfo: { name: 'test', version: '1' },
      capabilities: { experimentalApi: true },
    });
    return await work(ask);
  } finally {
    child.stdin.end();
    await done;
  }
}
