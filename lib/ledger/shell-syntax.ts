// Finds the simple commands in a shell script. Nothing is expanded, and no input is an error.

export interface SimpleCommand {
  words: string[];
  /** Whether an `&` lets it outlive the script. */
  detached: boolean;
}

/** A word in the making, and the command that it belongs to. `(`, `$(` and backquotes each open another. */
interface Frame {
  closer: string;
  words: string[];
  word: string | undefined;
  quoted: boolean;
  /** What the word is for, after `>` or `<<`. */
  role: 'argument' | 'file' | 'delimiter';
  /** The index of the first command in the list that an `&` would detach. */
  listStart: number;
}

const REDIRECTION = /&>>?|<<<|<<-?|[<>]&|>[>|]|<>|[<>]/y;
const PLAIN = /[^\s\\'"`$()<>&|;]+/y;
const PLAIN_IN_QUOTES = /[^\\"`$]+/y;

export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const outer: Frame[] = [];
  const delimiters: string[] = [];
  const newFrame = (closer: string): Frame => ({
    closer,
    words: [],
    word: undefined,
    quoted: false,
    role: 'argument',
    listStart: commands.length,
  });
  let frame = newFrame('');
  let at = 0;

  function take(token: string | RegExp): string | undefined {
    if (typeof token !== 'string') token.lastIndex = at;
    const text = typeof token === 'string' ? script.startsWith(token, at) && token : token.exec(script)?.[0];
    if (!text) return undefined;
    at += text.length;
    return text;
  }

  function takeThrough(end: string): string {
    const found = script.indexOf(end, at);
    const text = script.slice(at, found === -1 ? undefined : found);
    at += text.length + 1;
    return text;
  }

  const add = (text: string): void => void (frame.word = (frame.word ?? '') + text);

  function endWord(): void {
    if (frame.word === undefined) return;
    if (frame.role === 'argument') frame.words.push(frame.word);
    if (frame.role === 'delimiter') delimiters.push(frame.word);
    [frame.word, frame.role] = [undefined, 'argument'];
  }

  function endCommand(): void {
    endWord();
    if (frame.words.length > 0) commands.push({ words: frame.words, detached: false });
    frame.words = [];
  }

  function endList(detach: boolean): void {
    endCommand();
    if (detach) for (const command of commands.slice(frame.listStart)) command.detached = true;
    frame.listStart = commands.length;
  }

  function open(closer: string): void {
    outer.push(frame);
    frame = newFrame(closer);
  }

  function close(): void {
    endCommand();
    frame = outer.pop() ?? frame;
  }

  function skipHereDocuments(): void {
    for (const delimiter of delimiters.splice(0)) {
      while (at < script.length && takeThrough('\n').trim() !== delimiter);
    }
  }

  function readOperator(): boolean {
    const redirection = take(REDIRECTION);
    if (redirection) {
      if (/^\d+$/.test(frame.word ?? '')) frame.word = undefined;
      endWord();
      frame.role = /^<<-?$/.test(redirection) ? 'delimiter' : 'file';
    } else if (take(/&&|\|[|&]?/y)) endCommand();
    else if (take('&')) endList(true);
    else if (take(';')) endList(false);
    else if (take('\n')) {
      endList(false);
      skipHereDocuments();
    } else if (take(/[^\S\n]+/y)) endWord();
    else if (take('(')) open(')');
    else if (take(')')) close();
    else return false;
    return true;
  }

  while (at < script.length) {
    if (take('\\\n')) continue;
    if (take('\\')) add(script.charAt(at++));
    else if (take('"')) {
      add('');
      frame.quoted = !frame.quoted;
    } else if (take('$(')) {
      add('$()');
      open(')');
    } else if (take('`')) {
      if (frame.closer === '`') close();
      else {
        add('$()');
        open('`');
      }
    } else if (frame.quoted) add(take(PLAIN_IN_QUOTES) ?? script.charAt(at++));
    else if (take("'")) add(takeThrough("'"));
    else if (frame.word === undefined && take(/#[^\n]*/y)) continue;
    else if (!readOperator())
      add(take(/\$'(?:\\.|[^'\\])*'/y)?.slice(2, -1) ?? take(PLAIN) ?? script.charAt(at++));
  }
  do close();
  while (outer.length > 0 || frame.words.length > 0 || frame.word !== undefined);
  return commands;
}
