export type { Member, Span } from './text-syntax.ts';
