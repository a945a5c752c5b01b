// JSON-RPC as a relay needs it. The SDK's transports would parse and rewrite what they do not know.
import { type JsonPath, removeJson, setJson } from '../../formats/json-edit.ts';
import { isRecord } from '../../formats/json.ts';

export type Fields = Record<string, unknown>;

/** `line` is passed on untouched unless something in it has to change. `body` is empty if it is no JSON object. */
export interface Message {
  line: string;
  body: Fields;
}

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const paramsOf = ({ body }: Message): Fields => fieldsOf(body.params);

export const resultOf = ({ body }: Message): Fields => fieldsOf(body.result);

export function kindOf({ body }: Message): 'request' | 'notification' | 'response' | 'unknown' {
  if (typeof body.method === 'string') return body.id === undefined ? 'notification' : 'request';
  return 'result' in body || 'error' in body ? 'response' : 'unknown';
}

export function compose(fields: Fields): Message {
  const body = { jsonrpc: '2.0', ...fields };
  return { line: JSON.stringify(body), body };
}

/** A batch is taken apart, since its calls may be meant for different checkouts. */
export function parseMessages(line: string): Message[] {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return [{ line, body: {} }];
  }
  const batch = listOf(value);
  return batch.length > 0 && batch.every(isRecord) ? batch.map(compose) : [{ line, body: fieldsOf(value) }];
}

function withValue(holder: unknown, [key, ...rest]: JsonPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (typeof key === 'number')
    return listOf(holder).toSpliced(key, 1, withValue(listOf(holder)[key], rest, value));
  return { ...fieldsOf(holder), [key]: withValue(fieldsOf(holder)[key], rest, value) };
}

/** A message with one value set. An index past the end of an array appends, and undefined removes a key. */
export function amend(message: Message, path: JsonPath, value: unknown): Message {
  const body = withValue(message.body, path, value) as Fields;
  // JSON.stringify is far faster, but would round a number such as a 64-bit id.
  const hasLongNumber = /[:,[]\s*-?[\d.]{16}/.test(message.line);
  if (!hasLongNumber) return { body, line: JSON.stringify(body) };
  return {
    body,
    line: value === undefined ? removeJson(message.line, path) : setJson(message.line, path, value),
  };
}

export const metaOf = (message: Message): Fields => fieldsOf(paramsOf(message)._meta);

export const PROTOCOL_KEY = 'io.modelcontextprotocol/';

/** Since protocol 2026-07-28 a client does not initialize. Each request states its version and capabilities. */
export const isStateless = (request: Message): boolean => `${PROTOCOL_KEY}protocolVersion` in metaOf(request);

/** The parameters by which a request of the proxy's own states the same. A stateless server refuses one without. */
export function statedIn(request: Message): Fields | undefined {
  const stated = Object.entries(metaOf(request)).filter(([key]) => key.startsWith(PROTOCOL_KEY));
  return isStateless(request) ? { _meta: Object.fromEntries(stated) } : undefined;
}

const INTERNAL_ERROR = -32_603;

/** A tool's failure is a result, so that the model reads it. */
export function failureOf(request: Message, reason: string): Message {
  const { id, method } = request.body;
  const type = isStateless(request) && { resultType: 'complete' };
  const text = `rootbound: ${reason}`;
  return method === 'tools/call'
    ? compose({ id, result: { ...type, content: [{ type: 'text', text }], isError: true } })
    : compose({ id, error: { code: INTERNAL_ERROR, message: text } });
}
