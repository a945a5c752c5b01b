import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pathOfUri } from '../../routing/path-arguments.ts';
import { projectCheckout } from '../../routing/project-checkout.ts';
import type { ServerCommand } from './launch.ts';
import {
  amend,
  compose,
  type Fields,
  fieldsOf,
  listOf,
  type Message,
  paramsOf,
  resultOf,
} from './messages.ts';

export const rootUris = (result: Fields): string[] =>
  listOf(result.roots).map((root) => String(fieldsOf(root).uri));

/**
 * The client's roots as the child of one checkout must see them. Undefined if they need no change. The client
 * names wherever its main thread is at the moment. Roots outside the project stay.
 */
function rootsIn(result: Fields, checkout: string, { workspace, cwd }: ServerCommand): unknown[] | undefined {
  if (!workspace) return undefined;
  const holders = rootUris(result).map((uri) => projectCheckout(workspace, pathOfUri(uri))?.path);
  const isHome = checkout === workspace.path;
  if (isHome && (holders.includes(checkout) || !holders.some(Boolean))) return undefined;
  const folder = isHome ? cwd : checkout;
  return [
    { uri: pathToFileURL(folder).href, name: basename(folder) },
    ...listOf(result.roots).filter((_, index) => !holders[index]),
  ];
}

/** The client's answer to `roots/list`, for the child of one checkout. */
export function rootsFor(answer: Message, checkout: string, server: ServerCommand): Message {
  const roots = rootsIn(resultOf(answer), checkout, server);
  if (!roots) return answer;
  return answer.body.result
    ? amend(answer, ['result', 'roots'], roots)
    : compose({ id: answer.body.id, result: { roots } });
}

/** The same for the roots that a stateless client sends along with a request. No other kind of input has that key. */
export function withRootsFor(request: Message, checkout: string, server: ServerCommand): Message {
  return Object.entries(fieldsOf(paramsOf(request).inputResponses)).reduce((amended, [key, response]) => {
    const result = fieldsOf(response);
    const roots = Array.isArray(result.roots) && rootsIn(result, checkout, server);
    return roots ? amend(amended, ['params', 'inputResponses', key, 'roots'], roots) : amended;
  }, request);
}
