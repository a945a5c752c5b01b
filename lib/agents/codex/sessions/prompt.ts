// What the user typed, as against what Codex, its editor extension and its app add in the user's name.
import type { Line } from '../../../formats/json-lines.ts';
import { blocksOf, leadingElements, recordField, typedText } from '../../shared/transcripts/fields.ts';

/** Open tabs, a selection or attached files come first, each under a heading. */
const CONTEXT = /^\s*(?:#[^]*?\n)?## My request(?: for Codex)?:\s*/;
const NOTICE =
  /^(Warning: (apply_patch was requested|The maximum number of unified exec|Your account was flagged)|Another language model started to solve|Side conversation boundary\.|# Context from my IDE setup:|# AGENTS\.md instructions|<\/?image\b[^>]*>$)/;
const ADDED = leadingElements(
  /(?:environment|startup|goal)_context|(?:user|developer|apps|skills|plugins)_instructions|user_(?:action|shell_command)|\w+_(?:notification|notice|reminder|delegation)|(?:codex|external|realtime|ide)_\w+|turn_aborted|hook_prompt|recommended_plugins|skill|heartbeat/,
);
const INIT = 'Generate a file named AGENTS.md that serves as a contributor guide for this repository.\n';
/** Of what was piped in, only the prompt that follows a hand-over counts. */
const PIPED = /\s*<stdin>\n(?:[^]*<\/handed-over-session>\n(\n.*))?[^]*<\/stdin>$/;

function withoutAdditions(text: string): string {
  const context = CONTEXT.exec(text);
  if (context) return text.slice(context[0].length).trimEnd();
  if (text.startsWith(INIT)) return '/init';
  return NOTICE.test(text) ? '' : text.replace(PIPED, '$1').replace(ADDED, '');
}

export function promptOf(line: Line): string | undefined {
  const { role, content, internal_chat_message_metadata_passthrough: about } = recordField(line.payload);
  if (line.type !== 'response_item' || role !== 'user') return undefined;
  // Newer versions say where each block is from.
  const sources = blocksOf(recordField(about).content_item_metadata).map(
    ({ provenance }) => recordField(provenance).type,
  );
  return typedText(
    blocksOf(content).filter((_, index) => sources[index] !== 'harness'),
    withoutAdditions,
  );
}
