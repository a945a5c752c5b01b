import * as v from 'valibot';
import { Refusal } from '../system/refusal.ts';

/** Checks the content of a file, and refuses with the first key that is wrong. */
export function parseWith<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  file: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const key = v.getDotPath(issue) ?? 'the content';
  if (issue.expected === 'never') throw new Refusal(`${file}: "${key}" is not a known key.`);
  if (issue.received === 'undefined') throw new Refusal(`${file}: "${key}" is missing.`);
  throw new Refusal(
    `${file}: "${key}" must be ${issue.expected ?? 'valid'}, not ${issue.received.slice(0, 80)}.`,
  );
}
