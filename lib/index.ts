// The public library. Whatever is exported here keeps working in every later release.
export { Refusal } from './paths/refusal.ts';
export { openRoot, type Root, type RootOptions } from './store/root.ts';
