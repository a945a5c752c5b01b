import { createHash, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { LRUCache } from 'lru-cache';
import { findProject } from '../../checkout/project.ts';
import { LIMITS } from '../../system/limits.ts';
import { describeError, errorCode, Refusal } from '../../system/refusal.ts';
import type { Service } from './call.ts';
import { createSession } from './session.ts';
import { daemonToken } from './token.ts';

const ADDRESS = '127.0.0.1';
const ENDPOINT = '/mcp';
/** Clients rarely say goodbye. One whose session was dropped gets a 404, and starts another. */
const MAX_SESSIONS = 256;

type Rejection = [status: number, message: string];

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The same for a project every time, so that clients need to be told only once. It is below the ephemeral ports. */
const usualPort = (folder: string): number =>
  20_000 + (digest(findProject(folder).path).readUInt32BE() % 10_000);

/** Host and Origin keep out a web page that has had its own name resolve to this machine. */
function rejectionOf({ headers, socket, url = '' }: IncomingMessage, token: string): Rejection | undefined {
  const hosts = [ADDRESS, 'localhost'].map((name) => `${name}:${socket.localPort}`);
  if (!hosts.includes(headers.host?.toLowerCase() ?? ''))
    return [403, `The Host header must be ${hosts.join(' or ')}.`];
  if (headers.origin !== undefined && !hosts.some((host) => headers.origin === `http://${host}`)) {
    return [403, 'Requests from another origin are not allowed.'];
  }
  const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  if (!timingSafeEqual(digest(given), digest(token))) return [401, 'The bearer token is missing or wrong.'];
  return url.split('?')[0] === ENDPOINT ? undefined : [404, `The endpoint is ${ENDPOINT}.`];
}

function reject(response: ServerResponse, [status, message]: Rejection): void {
  if (response.headersSent) return void response.destroy();
  response
    .writeHead(status, {
      'content-type': 'application/json',
      ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    })
    .end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32_000, message } }));
}

/** Serves Streamable HTTP on loopback until the process ends. Port 0 takes any that is free. */
export async function serveHttp(
  service: Service,
  port: number = usualPort(service.folder),
): Promise<{ url: string; token: string }> {
  const token = daemonToken(service.root);
  const sessions = new LRUCache<string, StreamableHTTPServerTransport>({
    max: MAX_SESSIONS,
    dispose: (transport, _id, reason) => void (reason === 'evict' && transport.close()),
  });

  /** It is kept only if the request turns out to be `initialize`. */
  async function newTransport(): Promise<StreamableHTTPServerTransport> {
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
      maxRequestBodySize: LIMITS.mcpMessage,
    });
    await createSession(service, {}).connect(transport);
    return transport;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const rejection = rejectionOf(request, token);
    if (rejection) return reject(response, rejection);
    const id = request.headers['mcp-session-id'];
    const transport = id === undefined ? await newTransport() : sessions.get(String(id));
    return transport
      ? transport.handleRequest(request, response)
      : reject(response, [404, 'Session not found']);
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error: unknown) => reject(response, [500, describeError(error)]));
  });
  // A call that meets the closing of an idle connection fails, and must not be sent again. So clients close them.
  server.keepAliveTimeout = 0;
  try {
    await once(server.listen(port, ADDRESS), 'listening');
  } catch (error) {
    if (errorCode(error) !== 'EADDRINUSE') throw error;
    throw new Refusal(
      `Port ${port} is in use, perhaps by this project's daemon. To use another, pass --port.`,
    );
  }
  return { url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}${ENDPOINT}`, token };
}
