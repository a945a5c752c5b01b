// An MCP server that reports where and how it was started, and misbehaves on request.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const log = (event) => process.env.PROBE_LOG && fs.appendFileSync(process.env.PROBE_LOG, `${event}\n`);

const heard = [];
const waiting = new Map();
let lastId = 0;
const ask = (method, params) =>
  new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    send({ id: lastId, method, params });
  });

const where = (args) => ({
  cwd: process.cwd(),
  pid: process.pid,
  argv: process.argv.slice(2),
  env: Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(PROBE_|PWD$|PATH$)/.test(name))),
  args,
  heard,
});

async function act(args, { id, params }) {
  log(`${params.name} ${process.cwd()}`);
  if (args.stubborn) {
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
  }
  if (args.helper) args.helper = spawn('sleep', ['600'], { stdio: 'inherit' }).pid;
  for (const line of args.emit ?? []) process.stdout.write(`${line}\n`);
  if (args.ask) args.answer = await ask(args.ask.method, args.ask.params);
  while (args.until && !fs.existsSync(args.until)) await new Promise((wake) => setTimeout(wake, 10));
  if (args.crash || (args.crashIf && fs.existsSync(args.crashIf))) {
    fs.writeSync(2, 'out of cheese\n');
    process.exit(3);
  }
  if (args.flood) return void process.stdout.write(Buffer.alloc(args.flood, 'x'));
  if (args.raw) return void process.stdout.write(`{"jsonrpc":"2.0","id":${id},${args.raw}}\n`);
  if (params.task) return { task: { taskId: `task-${process.pid}`, status: 'working' } };
  if (args.asTask) return { resultType: 'task', taskId: args.asTask, status: 'working' };
  if (args.needsInput && !params.requestState) return { resultType: 'input_required', requestState: 'half' };
  return { ...text(where(args)), ...args.result };
}

const open = { type: 'object' };
const closed = { type: 'object', properties: { n: { type: 'number' } }, additionalProperties: false };
const writes = { readOnlyHint: false, idempotentHint: true };
const PAGES = [
  [
    { name: 'plain', inputSchema: open },
    { name: 'look', inputSchema: open, annotations: { readOnlyHint: true } },
    { name: 'strict', inputSchema: closed, outputSchema: closed },
    { name: 'either', inputSchema: open, outputSchema: { type: 'object', anyOf: [closed] } },
  ],
  [
    { name: 'save', inputSchema: open, annotations: writes },
    { name: 'pay', inputSchema: open, annotations: { readOnlyHint: false } },
  ],
];

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: { subscribe: true }, prompts: {}, logging: {} },
    serverInfo: { name: 'probe', version: '1' },
  }),
  'tools/list': ({ cursor }) => (cursor ? { tools: PAGES[1] } : { tools: PAGES[0], nextCursor: 'more' }),
  'tools/call': (params, request) => act(params.arguments ?? {}, request),
  'resources/list': () => ({ resources: [{ uri: 'probe://cwd', name: process.cwd() }] }),
  'resources/read': ({ uri }) => ({ contents: [{ uri, text: `served from ${process.cwd()}` }] }),
  'prompts/list': () => ({ prompts: [] }),
  'prompts/get': () => ({ messages: [{ role: 'user', content: { type: 'text', text: process.cwd() } }] }),
  'tasks/get': ({ taskId }) => ({ taskId, status: 'completed', result: text(where()) }),
  'tasks/result': () => text(where()),
  'probe/echo': (params) => ({ params, cwd: process.cwd() }),
  'resources/subscribe': () => ({}),
  'resources/unsubscribe': () => ({}),
  'logging/setLevel': () => ({}),
  ping: () => ({}),
};

log(`start ${process.cwd()}`);
while (fs.existsSync('hold-start')) await new Promise((wake) => setTimeout(wake, 10));

async function handle(line) {
  if (!line.startsWith('{')) return void heard.push({ line });
  const message = JSON.parse(line);
  const { id, method, params = {} } = message;
  if (!method) return waiting.get(id)?.(message);
  if (!/^(tools\/|ping)/.test(method)) heard.push({ method, params });
  if (id === undefined) return undefined;
  if (!methods[method]) return send({ id, error: { code: -32601, message: 'Method not found' } });
  const result = await methods[method](params, message);
  return result && send({ id, result });
}

createInterface({ input: process.stdin }).on('line', (line) => void handle(line));
