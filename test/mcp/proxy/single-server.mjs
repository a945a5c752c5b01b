// A server, made with the SDK, of which only one copy can run. Its argument says why, and when it finds that out.
import fs from 'node:fs';
import net from 'node:net';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const [way] = process.argv.slice(2);
let listening;
/** A port is a lock that the system frees when its holder ends. */
const listen = () =>
  (listening ??= new Promise((resolve, reject) => {
    net
      .createServer()
      .on('error', reject)
      .listen(Number(process.env.SINGLE_PORT), '127.0.0.1', resolve)
      .unref();
  }));
const die = (error) => {
  fs.writeSync(2, `${error.stack}\n`);
  process.exit(1);
};

async function open() {
  if (way === 'at a call') await listen().catch(die);
  if (way === 'in an answer') await listen();
  if (way !== 'lock') return;
  await listen().catch(() => {
    listening = undefined;
    throw new Error('Browser is already in use for /profile, use --isolated to run multiple instances');
  });
}

if (way === 'at its start') await listen().catch(die);
if (way === 'waits') await listen().catch(() => new Promise(() => setInterval(() => {}, 1000)));

serveStdio(() => {
  if (way === 'once connected') listen().catch(die);
  const server = new McpServer({ name: 'single', version: '1' });
  const tool = (name, annotations, act = () => {}, shape = {}) =>
    server.registerTool(name, { inputSchema: z.looseObject(shape), annotations }, async (input) => {
      await open();
      act(input);
      return { content: [{ type: 'text', text: `ran in ${process.cwd()}` }] };
    });
  tool('look', { readOnlyHint: true });
  tool('screenshot', { readOnlyHint: true }, ({ filename }) => filename && fs.writeFileSync(filename, ''), {
    filename: z.string().optional().describe('Where to save the picture'),
  });
  tool('save', { readOnlyHint: false }, ({ path }) => fs.writeFileSync(path, 'saved'));
  for (const name of ['git_commit', 'write_notes']) tool(name, undefined, () => fs.writeFileSync(name, ''));
  tool('put', undefined, ({ path, content }) => fs.writeFileSync(path, content));
  tool('generate', { readOnlyHint: false }, () => fs.writeFileSync('generated', ''));
  for (const name of ['click', 'write_query']) tool(name, { readOnlyHint: false });
  server.registerResource('cwd', 'single://cwd', {}, ({ href }) => ({
    contents: [{ uri: href, text: process.cwd() }],
  }));
  return server;
});
