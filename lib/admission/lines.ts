/** Those of the texts that are there, one below the other. */
export const joinLines = (...texts: (string | undefined)[]): string | undefined =>
  texts.filter(Boolean).join('\n') || undefined;
