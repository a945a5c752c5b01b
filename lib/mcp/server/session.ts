import { randomUUID } from 'node:crypto';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import manifest from '../../../package.json' with { type: 'json' };
import type { Connection } from '../../routing/call-origin.ts';
import { describeError, Refusal } from '../../system/refusal.ts';
import type { ServeCall, Service } from './call.ts';

const ROOTS_WAIT_MS = 10_000;
const USER_WAIT_MS = 600_000;

/** The SDK would otherwise build one for each session. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** The means to ask a client something in the middle of one of its calls. */
function questions(
  server: Server,
  relatedRequestId: string | number,
  signal: AbortSignal,
): Pick<ServeCall, 'listRoots' | 'confirm'> {
  const { roots, elicitation } = server.getClientCapabilities() ?? {};
  const confirm = async (message: string): Promise<boolean> => {
    const form = { message, requestedSchema: { type: 'object', properties: {} } } as const;
    const { action } = await server.elicitInput(form, { relatedRequestId, signal, timeout: USER_WAIT_MS });
    return action === 'accept';
  };
  return {
    async listRoots() {
      if (!roots) return [];
      try {
        const answer = await server.listRoots(undefined, {
          relatedRequestId,
          signal,
          timeout: ROOTS_WAIT_MS,
        });
        return answer.roots.map(({ uri }) => uri);
      } catch (error) {
        if (!(error instanceof McpError) || error.code !== Number(ErrorCode.RequestTimeout)) return [];
        throw new Refusal("The client did not say which its roots are, so the call's checkout is unknown.");
      }
    },
    confirm: elicitation?.form ? confirm : undefined,
  };
}

/** The server's side of one MCP session. `connection` is for a client that did not start this process. */
export function createSession(service: Service, connection?: Connection): Server {
  const sessionId = randomUUID();
  const server = new Server(
    { name: 'rootbound', version: manifest.version },
    { capabilities: { tools: {} }, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [...service.tools].map(([name, { declaration }]) => ({ name, ...declaration })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestId, signal }) => {
    const tool = service.tools.get(params.name);
    if (!tool)
      throw new McpError(ErrorCode.InvalidParams, `This server offers no tool named ${params.name}.`);
    try {
      const call = {
        service,
        sessionId,
        connection,
        params,
        signal,
        ...questions(server, requestId, signal),
      };
      return { content: [{ type: 'text', text: await tool.run(call) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: describeError(error) }], isError: true };
    }
  });
  return server;
}
