// Whether a call may go to the workspace's server, when its own checkout cannot have one. What that server takes
// for "here" is the wrong checkout, so a write that depends on it is refused.
import { isAbsolute, resolve } from 'node:path';
import { isRecord } from '../formats/json.ts';
import type { DeclaredTool } from '../ledger/tool-call.ts';
import type { McpCall } from '../routing/call-origin.ts';
import { pathArguments } from '../routing/path-arguments.ts';
import type { ToolLists } from './proxied-calls.ts';
import { toolEffect, writtenArguments } from './tool-effect.ts';
import { wordsOf } from './tool-name.ts';

const CHECKOUT_WORD =
  /^(file|dir|director(y|ie)|folder|line|symbol|notebook|patch|diff|git|commit|branch(e)?|code|format)s?$/;
/** A writer with such a name and no path makes files where it runs. */
const MAKING_WORD = /^(save|touch|generate|scaffold|build|install|export|fix)$/;
/** What a server keeps by itself, and so the same for every checkout. */
const DATA_WORD =
  /^(quer(y|ie)|sql|db|database|table|row|record|document|collection|key|entit(y|ie)|relation|observation|browser|page|tab|cookie|node|issue|message|item)s?$/;

/** In an argument's name or description. */
const OUTPUT_WORD = /^(save|write|out|output|dest|destination|export|download)$/;

interface FallbackCall {
  call: McpCall;
  annotations: NonNullable<DeclaredTool['annotations']>;
  /** The `properties` of the tool's input schema. */
  parameters: Record<string, unknown>;
  tools: ToolLists;
  /** The checkout that the call is for, and the one whose server would get it. */
  checkout: string;
  workspace: string;
  /** Whether the server's command line names the checkout to work in. */
  isGivenCheckout: boolean;
}

/** A browser's click and a database's insert are declared as writes too, and change no checkout. */
function writesWhereItRuns({
  call: { name, arguments: args = {} },
  tools,
  isGivenCheckout,
}: FallbackCall): boolean {
  if (isGivenCheckout || wordsOf(name).some((word) => CHECKOUT_WORD.test(word))) return true;
  const isAboutData = [name, ...Object.keys(args)].flatMap(wordsOf).some((word) => DATA_WORD.test(word));
  const isMaker = wordsOf(name).some((word) => MAKING_WORD.test(word));
  return !isAboutData && (isMaker || toolEffect({ name }, tools) === 'writes');
}

export const isWriter = ({
  call,
  annotations,
  tools,
}: Pick<FallbackCall, 'call' | 'annotations' | 'tools'>): boolean =>
  toolEffect({ name: call.name, annotations }, tools) === 'writes';

/** A tool that says that it only reads may still save its result, as a browser does a screenshot. */
function outputArguments({ call, parameters }: FallbackCall): Record<string, unknown> {
  // A path beside a content is where that goes, whatever the tool is called.
  if (['content', 'contents'].some((key) => typeof call.arguments?.[key] === 'string'))
    return call.arguments ?? {};
  const isOutput = ([key]: [string, unknown]): boolean => {
    const description = isRecord(parameters[key]) ? parameters[key].description : undefined;
    const text = typeof description === 'string' ? `${key} ${description}` : key;
    return wordsOf(text).some((word) => OUTPUT_WORD.test(word));
  };
  return Object.fromEntries(Object.entries(call.arguments ?? {}).filter(isOutput));
}

/** Why the call must not go there, with a way on. Absolute paths mean the same there, and have been judged. */
export function objectionToFallback(fallback: FallbackCall): string | undefined {
  const { call, checkout, workspace } = fallback;
  const isWrite = isWriter(fallback);
  const args = isWrite ? writtenArguments(call.name, call.arguments) : outputArguments(fallback);
  // A browser's `example.com/page` looks like a path.
  const written = Object.entries(args).filter(([key]) => !/^repo_root$|url$/i.test(key));
  const paths = pathArguments(Object.fromEntries(written));
  const relative = paths.find((path) => !isAbsolute(path) && !path.startsWith('~/'));
  const refused = `${call.name} was not run: the server in ${workspace} would write there, and not in ${checkout}.`;
  if (relative !== undefined)
    return `${refused} Give the whole path, ${resolve(checkout, relative)}, or make the change with your own tools.`;
  if (!isWrite || paths.length > 0 || !writesWhereItRuns(fallback)) return undefined;
  return (
    `${refused} Make the change with your own tools. ` +
    `If this tool changes no file, the user can wrap its server with --shared-tools ${call.name}.`
  );
}
