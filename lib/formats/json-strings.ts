import { isRecord } from './json.ts';

export type JsonPath = readonly (string | number)[];

export const valueAt = (value: unknown, path: JsonPath): unknown =>
  path.reduce((holder, key) => (holder as Record<string, unknown> | undefined)?.[key], value);

/** A copy of some JSON in which every string but the keys has been put through `change`. */
export function mapStrings<T>(
  value: T,
  change: (text: string, path: JsonPath) => string,
  path: JsonPath = [],
): T {
  if (typeof value === 'string') return change(value, path) as T;
  if (Array.isArray(value))
    return value.map((item: unknown, index) => mapStrings(item, change, [...path, index])) as T;
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  ) as T;
}

/** Every string but the keys, with the way to it. */
export function stringsIn(value: unknown): { text: string; path: JsonPath }[] {
  const found: { text: string; path: JsonPath }[] = [];
  mapStrings(value, (text, path) => {
    found.push({ text, path });
    return text;
  });
  return found;
}
