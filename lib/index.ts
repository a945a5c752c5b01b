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
export { routeCall as sessionRoot } from './admission/route.ts';
export { guardEdit } from './admission/write.ts';
export type { Connection, McpCall as ToolCall } from './routing/call-origin.ts';
export type { RoutingOptions, RoutingRule, SessionRoot } from './routing/session-root.ts';
export type { Objection as EditVerdict } from './agents/contract/events.ts';
export { openRoot, type Root, type RootOptions } from './store/root.ts';
