// What the user typed, as against what Claude Code adds in the user's name.
import type { Line } from '../../../formats/json-lines.ts';
import { isPrompt } from '../../contract/conversation.ts';
import { leadingElements, recordField, textOf, typedText } from '../../shared/transcripts/fields.ts';
import type { Said } from '../../shared/transcripts/transcript-reader.ts';

const SLASH_COMMAND =
  /^(<command-message>.*<\/command-message>\s*)?<command-name>\/?(.*)<\/command-name>\s*(?:<command-message>.*<\/command-message>\s*)?(?:<command-args>([^]*)<\/command-args>)?/;
const SHELL_COMMAND = /^<bash-input>([^]*)<\/bash-input>/;
const PASTE_MARK = /<pasted_content\b[^>]*>\n?|\n?<\/pasted_content\b[^>]*>/g;
/** By name, as a person's custom element has a dash too. */
const OWN_ELEMENTS = [
  '(?:local-)?command-(?:name|message|args|stdout|stderr|caveat)',
  'bash-(?:stdout|stderr|exit-code)',
  'system-(?:reminder|note|instruction)',
  '(?:agent|teammate|cross-session|non-user|slack-tag)-message',
  '(?:scheduled|coordinator)-task|task-notification|autonomous-loop(?:-dynamic)?',
  'user-(?:memory-input|prompt-submit-hook)|session-(?:start-hook|context)',
  'mcp-(?:resource|resource-update|polling-update|server-note)',
  '(?:launch|mobile-simulator)-selected-element|preview-annotation-context',
  'fork-boilerplate|(?:forked-skill|ultrareview)-launch|remote-review(?:-progress)?',
  'artifact-(?:attached|deleted)|cloud-(?:instructions|transcript-unavailable)|untrusted-uploads',
  'new-diagnostics|webhook-payload|previous-conversation|handed-over-session',
  String.raw`ide_\w+|tick|channel|skill`,
];
const ADDED = leadingElements(new RegExp(OWN_ELEMENTS.join('|')));
/** A plan that is approved with a cleared context opens the next session, between these. */
const AROUND_PLAN =
  /^Implement the following plan:\n+([^]*?)\n{1,3}If you need specific details from before exiting plan mode[^]*/;

const withoutAdditions = (text: string): string =>
  text.replace(PASTE_MARK, '').replace(ADDED, '').replace(AROUND_PLAN, '$1');

function typedIn(content: unknown, startsTurn: boolean): Said | undefined {
  const whole = textOf(content);
  const [, shell] = SHELL_COMMAND.exec(whole) ?? [];
  if (shell) return { role: 'user', text: `!${shell}`, isLocal: true };
  const [, message, command, args = ''] = SLASH_COMMAND.exec(whole) ?? [];
  if (command) {
    // A built-in command starts with its name. Few of them set the agent to work.
    const isLocal = !message && !startsTurn && !(command === 'goal' && args !== '');
    return isLocal && args === '' ? undefined : { role: 'user', text: `/${command} ${args}`.trim(), isLocal };
  }
  const text = typedText(content, withoutAdditions);
  return text && !text.startsWith('[Request interrupted by user') ? { role: 'user', text } : undefined;
}

export function typedMessage(line: Line): Said | undefined {
  if (line.isMeta || line.isCompactSummary || line.promptSource === 'system') return undefined;
  if (line.type === 'user') return typedIn(recordField(line.message).content, 'turnPromptId' in line);
  // What is typed while the agent works reaches it as an attachment.
  const { type, commandMode, isMeta, prompt } = recordField(line.attachment);
  return type === 'queued_command' && commandMode === 'prompt' && !isMeta ? typedIn(prompt, true) : undefined;
}

export function promptOf(line: Line): string | undefined {
  const said = typedMessage(line);
  return said && isPrompt(said) ? said.text : undefined;
}
