/** The first few of a list, and how many more there are. */
export function listSome(items: string[], most = 8): string {
  const rest = items.length - most;
  return rest > 0 ? `${items.slice(0, most).join(', ')} and ${rest} more` : items.join(', ');
}

export interface SessionName {
  agent: string;
  id: string;
  title?: string | undefined;
}

export const describeSession = ({ agent, id, title }: SessionName): string =>
  `${agent} session ${id}${title ? ` ("${title}")` : ''}`;
