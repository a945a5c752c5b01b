import { linesBackward, type OpenFile, pickFrom } from '../../../formats/json-lines.ts';

/** A fork's lines all have its own `sessionId`, but a copied reply keeps the id under which it was requested. */
export const parentOfFork = (transcript: OpenFile): string | undefined =>
  pickFrom(linesBackward(transcript, '"requestSessionId"'), ({ requestSessionId: id, sessionId }) =>
    typeof id === 'string' && id !== sessionId ? id : undefined,
  );
