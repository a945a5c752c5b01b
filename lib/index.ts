// The public library. Whatever is exported here keeps working in every later release.
export { type Ledger, openLedger, type Verdict } from './ledger/ledger.ts';
export {
  bindLocation,
  locate,
  type Location,
  resolveLocation,
  sameLocation,
  type StoredLocation,
  storeLocation,
} from './paths/location.ts';
export { Refusal } from './system/refusal.ts';
export type { Connection, ToolCall } from './routing/call-origin.ts';
export { guardEdit } from './routing/edit-guard.ts';
export {
  type RoutingOptions,
  type RoutingRule,
  type SessionRoot,
  sessionRoot,
} from './routing/session-root.ts';
export type { EditVerdict } from './routing/stray-edits.ts';
export { openRoot, type Root, type RootOptions } from './store/root.ts';
