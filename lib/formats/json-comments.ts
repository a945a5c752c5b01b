import { stripComments } from 'jsonc-parser';

/** Spaces take their place, so that a fault keeps its line. */
export const withoutComments = (text: string): string => stripComments(text.replace(/^\uFEFF/, ' '), ' ');
