export { JsonMembers } from './json-edit.ts';
