// Real MCP clients of `rootbound serve`.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { quickDigest, recordCall } from '../../lib/store/call-records.ts';
import { cli, eventually, type RunOptions, type Sandbox } from './sandbox.ts';

const ALL_TOOLS = ['--tools', 'read,edit,bash'];

interface ClientOptions {
  /** The folder that the client gives as its root. */
  root?: string;
  /** What its user answers when asked. */
  user?: () => 'accept' | 'decline';
}

/** Where a call comes from, recorded as the PreToolUse hook would. */
export interface From {
  cwd?: string;
  session?: string;
  agent?: string;
  id?: string;
  signal?: AbortSignal;
}

async function connect(box: Sandbox, transport, { root, user }: ClientOptions) {
  const capabilities = { ...(root && { roots: {} }), ...(user && { elicitation: {} }) };
  const client = new Client({ name: 'test', version: '1' }, { capabilities });
  if (root)
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  if (user) client.setRequestHandler(ElicitRequestSchema, () => ({ action: user() }));
  await client.connect(transport);

  async function call(name: string, input: Record<string, unknown>, from: From = {}) {
    const { cwd, session = 'session', agent, id = randomUUID(), signal } = from;
    const record = { client: undefined, sessionId: session, agentId: agent, tool: `mcp__rootbound__${name}` };
    if (cwd) recordCall(box.root, id, { ...record, cwd, digest: quickDigest(input) });
    const params = { name, arguments: input, _meta: { 'claudecode/toolUseId': id } };
    const result = await client.callTool(params, undefined, { signal, timeout: 180_000 });
    return { text: result.content[0].text as string, isError: result.isError === true };
  }

  const expecting =
    (isError: boolean) =>
    async (...args: Parameters<typeof call>) => {
      const result = await call(...args);
      assert.equal(result.isError, isError, result.text);
      return result.text;
    };
  const [ok, refused] = [expecting(false), expecting(true)];
  const search = (query: string, more = {}, from?: From) =>
    ok('code_search', { query, force: true, ...more }, from);
  return { client, transport, call, ok, refused, search };
}

/** Starts `serve` on stdio. It is closed when the test ends. */
export async function serveStdio(
  t,
  box: Sandbox,
  cwd: string,
  options: ClientOptions & RunOptions & { args?: string[] } = {},
) {
  const { args = ALL_TOOLS, env } = options;
  const command = {
    command: process.execPath,
    args: [cli, 'serve', ...args],
    cwd,
    env: { ...box.env, ...env },
  };
  const session = await connect(box, new StdioClientTransport(command), options);
  t.after(() => session.client.close());
  return session;
}

export async function startDaemon(box: Sandbox, cwd: string, options: RunOptions = {}) {
  const args = [cli, 'serve', '--http', '--port', '0', '--json', ...ALL_TOOLS];
  const daemon = box.start(process.execPath, args, { cwd, timeoutMs: 900_000, ...options });
  await eventually(() => daemon.output.stdout.endsWith('}\n'), 'the daemon to listen');
  const { url, token, command } = JSON.parse(daemon.output.stdout);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const session = (client: ClientOptions = {}) =>
    connect(box, new StreamableHTTPClientTransport(new URL(url), { requestInit }), client);
  return { ...daemon, url, token, command, session };
}

/** The `path:line` of each hit in an answer, in order. */
export const placesIn = (answer: string) =>
  [...answer.matchAll(/^(\S.*?:\d+):(?: |$)/gm)].map(([, place]) => place);
