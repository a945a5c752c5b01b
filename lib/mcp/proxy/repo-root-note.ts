// Telling the model which checkout answered, and what else admission has to say.
import { isRecord } from '../../formats/json.ts';
import { mcpClients } from '../../routing/client.ts';
import type { Answered } from './fallback.ts';
import { amend, type Fields, fieldsOf, listOf, type Message, resultOf } from './messages.ts';

/** Where the note goes in a structured result. It is no name that a server would use itself. */
const NOTE_KEY = 'rootbound';

/** Keywords that may forbid an extra key, however `properties` is extended. */
const RESTRICTING_KEYWORDS = [
  '$ref',
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'const',
  'enum',
  'propertyNames',
  'patternProperties',
  'maxProperties',
];

const mayForbidKeys = (schema: Fields): boolean => RESTRICTING_KEYWORDS.some((keyword) => keyword in schema);

function acceptsNote(schema: Fields): boolean {
  const extra = schema.additionalProperties ?? schema.unevaluatedProperties ?? true;
  return !mayForbidKeys(schema) && (extra === true || JSON.stringify(extra) === '{}');
}

/** Some clients show the model only the structured part of a result, and check that against the schema. */
export const showsOnlyStructured = (clientName: unknown): boolean =>
  clientName !== undefined && mcpClients.some(({ structuredOnlyName }) => structuredOnlyName === clientName);

/** An answer to `tools/list` in which every output schema has room for the note. */
export function widenOutputSchemas(answer: Message): Message {
  return listOf(resultOf(answer).tools).reduce<Message>((widened, tool, index) => {
    const schema = fieldsOf(fieldsOf(tool).outputSchema);
    const path = ['result', 'tools', index, 'outputSchema'];
    // Since protocol 2026-07-28 a result may be any value, and one that is no object is put into one.
    if (Object.keys(schema).length > 0 && schema.type !== 'object') return amend(widened, path, {});
    if (acceptsNote(schema)) return widened;
    return mayForbidKeys(schema)
      ? amend(widened, path, { type: 'object' })
      : amend(widened, [...path, 'properties', NOTE_KEY], { type: 'string' });
  }, answer);
}

export interface Note {
  text: string;
  /** The output schema that the server declared, or `widened` if the client holds one with room for the note. */
  schema: Fields | 'widened';
}

export function noteText({ child, notice }: Answered, workspace: string, warning?: string): string {
  const isNamed = notice !== undefined || child.checkout !== workspace;
  return [warning, notice, isNamed && `repo_root: ${child.checkout}`].filter(Boolean).join('\n');
}

/** `at` leads to what holds the `result` or the `error`: the message itself, or a task in it. */
export function addNote(answer: Message, { text, schema }: Note, at: string[] = []): Message {
  if (text === '') return answer;
  const holder = at.reduce((fields, key) => fieldsOf(fields[key]), answer.body);
  const [result, { message }] = [fieldsOf(holder.result), fieldsOf(holder.error)];
  const append = (key: string, item: Fields): Message =>
    amend(answer, [...at, 'result', key, listOf(result[key]).length], item);

  if (typeof message === 'string') return amend(answer, [...at, 'error', 'message'], `${message}\n${text}`);
  if (Array.isArray(result.contents)) return append('contents', { uri: 'rootbound:repo_root', text });
  if (Array.isArray(result.messages))
    return append('messages', { role: 'user', content: { type: 'text', text } });
  const structured = result.structuredContent ?? undefined;
  if (structured === undefined && !Array.isArray(result.content)) return answer;
  const [noted, path] = [append('content', { type: 'text', text }), [...at, 'result', 'structuredContent']];
  if (isRecord(structured))
    return schema === 'widened' || acceptsNote(schema) ? amend(noted, [...path, NOTE_KEY], text) : noted;
  return structured !== undefined && schema === 'widened'
    ? amend(noted, path, { value: structured, [NOTE_KEY]: text })
    : noted;
}
