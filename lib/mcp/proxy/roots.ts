import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pathOfUri } from '../../routing/path-arguments.ts';
import { projectCheckout } from '../../routing/project-checkout.ts';
import type { ServerCommand } from './launch.ts';
import { amend, compose, fieldsOf, listOf, type Message, resultOf } from './messages.ts';

export const rootUris = (answer: Message): string[] =>
  listOf(resultOf(answer).roots).map((root) => String(fieldsOf(root).uri));

/**
 * The client's answer to `roots/list`, as the child of one checkout must see it. The client names wherever
 * its main thread is at the moment. Roots outside the project stay.
 */
export function rootsFor(answer: Message, checkout: string, { workspace, cwd }: ServerCommand): Message {
  if (!workspace) return answer;
  const holders = rootUris(answer).map((uri) => projectCheckout(workspace, pathOfUri(uri))?.path);
  const isHome = checkout === workspace.path;
  if (isHome && (holders.includes(checkout) || !holders.some(Boolean))) return answer;
  const folder = isHome ? cwd : checkout;
  const roots = [
    { uri: pathToFileURL(folder).href, name: basename(folder) },
    ...listOf(resultOf(answer).roots).filter((_, index) => !holders[index]),
  ];
  return answer.body.result
    ? amend(answer, ['result', 'roots'], roots)
    : compose({ id: answer.body.id, result: { roots } });
}
