// Telling the model which checkout answered.
import { isRecord } from '../../formats/json.ts';
import { mcpClients } from '../../routing/client.ts';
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
    if (acceptsNote(schema)) return widened;
    const path = ['result', 'tools', index, 'outputSchema'];
    return mayForbidKeys(schema)
      ? amend(widened, path, { type: 'object' })
      : amend(widened, [...path, 'properties', NOTE_KEY], { type: 'string' });
  }, answer);
}

/** `outputSchema` is the one that the client holds. */
export function noteRepoRoot(answer: Message, checkout: string, outputSchema: Fields): Message {
  const text = `repo_root: ${checkout}`;
  const result = resultOf(answer);
  const { message } = fieldsOf(answer.body.error);
  const append = (key: string, item: Fields): Message =>
    amend(answer, ['result', key, listOf(result[key]).length], item);

  if (typeof message === 'string') return amend(answer, ['error', 'message'], `${message}\n${text}`);
  if (Array.isArray(result.contents)) return append('contents', { uri: 'rootbound:repo_root', text });
  if (Array.isArray(result.messages))
    return append('messages', { role: 'user', content: { type: 'text', text } });
  const isStructured = isRecord(result.structuredContent);
  if (!isStructured && !Array.isArray(result.content)) return answer;
  const noted = append('content', { type: 'text', text });
  return isStructured && acceptsNote(outputSchema)
    ? amend(noted, ['result', 'structuredContent', NOTE_KEY], text)
    : noted;
}
