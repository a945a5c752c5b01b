// A scripted Messages API on loopback. A prompt that holds `[[script:NAME]]` is answered by that script,
// one step for each assistant turn since the prompt.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ToolCall {
  name: string;
  input?: object;
  id?: string;
}

interface SeenCall extends ToolCall {
  script: string;
  /** What the model was shown. Absent if the client never answered. */
  result?: string;
  isError?: boolean;
}

type Turn = string | ToolCall | ToolCall[];
export type Step = Turn | ((calls: SeenCall[]) => Turn | Promise<Turn>);

const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

function position(messages) {
  let [script, turn] = ['', 0];
  for (const { role, content } of messages) {
    if (role === 'assistant') turn++;
    const texts = role === 'user' ? blocksOf(content).map(({ text }) => text ?? '') : [];
    const named = [...texts.join('\n').matchAll(/\[\[script:([\w-]+)\]\]/g)].at(-1);
    if (named) [script, turn] = [named[1], 0];
  }
  return { script, turn };
}

function stream(response: ServerResponse, message, content, stopReason: string) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const emit = (type: string, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  emit('message_start', { message: { ...message, content: [], stop_reason: null } });
  for (const [index, block] of content.entries()) {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    emit('content_block_start', { index, content_block: { ...block, ...empty } });
    emit('content_block_delta', { index, delta });
    emit('content_block_stop', { index });
  }
  emit('message_delta', { delta: { stop_reason: stopReason }, usage: { output_tokens: 1 } });
  emit('message_stop');
  response.end();
}

export async function startMessagesApi(scripts: Record<string, Step[]>) {
  const requests = [];
  const calls: SeenCall[] = [];

  function noteResults(messages, script: string) {
    const results = messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === 'tool_result');
    for (const call of calls.filter((seen) => seen.script === script && seen.result === undefined)) {
      const block = results.findLast((result) => result.tool_use_id === call.id);
      if (!block) continue;
      call.result = blocksOf(block.content)
        .map((part) => part.text ?? JSON.stringify(part))
        .join('\n');
      call.isError = block.is_error === true;
    }
  }

  async function reply(body, response: ServerResponse) {
    requests.push(body);
    const { script, turn } = position(body.messages);
    noteResults(body.messages, script);
    // A request with no tools is the client's own, such as the one for a title.
    const step = body.tools?.length ? scripts[script]?.[turn] : undefined;
    const chosen = (typeof step === 'function' ? await step(calls) : step) ?? 'done';
    const made = (typeof chosen === 'string' ? [] : [chosen].flat()).map((call) => ({
      id: `toolu_${randomUUID().replaceAll('-', '')}`,
      input: {},
      ...call,
    }));
    calls.push(...made.map((call) => ({ ...call, script })));
    const content =
      made.length > 0
        ? made.map((call) => ({ type: 'tool_use', ...call }))
        : [{ type: 'text', text: chosen }];
    const stopReason = made.length > 0 ? 'tool_use' : 'end_turn';
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model: body.model,
      usage,
    };
    if (body.stream) return stream(response, message, content, stopReason);
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...message, content, stop_reason: stopReason }));
  }

  const server = createServer((request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) response.writeHead(404).end('{}');
    else
      void json(request).then(
        (body) => reply(body, response),
        () => response.destroy(),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    calls,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
