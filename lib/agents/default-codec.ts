/** Serves a hook that is started without `--agent=NAME`. Such a hook loads no other codec. */
export { codec as defaultCodec } from './claude/hooks/codec.ts';
