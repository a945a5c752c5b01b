// A simple command: its assignments, its redirects, and the function, builtin or program that it names.
import { basename } from 'node:path';
import type { Assignment, Command, Redirection } from 'unbash';
import { BUILTINS, withReturn } from './builtins.ts';
import { type Invocation, resolvePath, type Site, writeText } from './invocation.ts';
import { PRINTERS } from './programs/printers.ts';
import { programFor } from './programs/index.ts';
import { collector, isExhausted, MAX_DEPTH, type Scope } from './scope.ts';
import { assign, exportName, type Flow, flowOf, mapFlow, type State, valueOf, valuesOf } from './state.ts';
import { entryOf, fileStream, type Stream, UNKNOWN, unknownStream } from './text.ts';
import { mayDestroy } from './unseen.ts';
import { expandHereDocument, expandText, expandWord, runSubstitutions, substitute } from './words.ts';

function applyAssignment(node: Assignment, state: State, scope: Scope): State {
  const { name, value, append, index } = node;
  if (index) {
    runSubstitutions(node, state, scope);
    return assign(state, name, [UNKNOWN]);
  }
  // zsh adds an element to an array, where bash adds to its first one.
  if (value.type === 'Word' && append && state.dialect !== 'bash' && state.arrays.has(name)) {
    const all = valuesOf(state, name).concat(expandText(value, state, scope));
    return assign(state, name, state.dialect === 'zsh' ? all : [UNKNOWN], true);
  }
  if (value.type === 'Word')
    return assign(state, name, [(append ? valueOf(state, name) : '') + expandText(value, state, scope)]);
  const elements = value.elements.flatMap((word) => expandWord(word, state, scope));
  return assign(state, name, append ? valuesOf(state, name).concat(elements) : elements, true);
}

function inputOf(redirect: Redirection, site: Site): Stream {
  const { state, scope } = site;
  if (redirect.type === 'HereDoc') {
    const { parts, text } = redirect.body;
    const body = parts ? expandHereDocument(parts, state, scope) : text;
    return () => (redirect.operator === '<<-' ? body.replace(/^\t+/gm, '') : body);
  }
  const [first] = redirect.target?.parts ?? [];
  if (first?.type === 'ProcessSubstitution') return substitute(first.script, state, scope);
  const text = redirect.target ? expandText(redirect.target, state, scope) : UNKNOWN;
  return redirect.type === 'HereString' ? () => `${text}\n` : fileStream(resolvePath(site, text));
}

/** Records the files that redirects write, and gives the scope with the streams that they leave. */
export function applyRedirects(redirects: readonly Redirection[], site: Site): Scope {
  let { scope } = site;
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    const number = descriptor && (descriptor.type === 'FileDescriptor' ? descriptor.value : -1);
    if (redirect.type !== 'Redirect' || operator === '<' || operator === '<&') {
      const input = inputOf(redirect, site);
      if (!number) scope = { ...scope, input };
      continue;
    }
    const targets = redirect.target ? expandWord(redirect.target, site.state, site.scope) : [];
    const isDescriptor = operator === '>&' && /^(\d+-?|-)$/.test(targets[0] ?? '');
    const isOutput = (number ?? 1) === 1;
    const output = collector();
    // zsh writes to each word of a target that expands to several, and bash to none.
    for (const target of isDescriptor || (targets.length > 1 && site.state.dialect === 'bash') ? [] : targets)
      writeText(site, target, isOutput ? output.text : unknownStream, operator.endsWith('>>'));
    if (targets[0] !== '/dev/null' && !isDescriptor) scope.tracer.disturbed = true;
    if (isOutput) scope = { ...scope, print: output.print };
  }
  return scope;
}

function runWords(words: string[], site: Site): Flow {
  const [typed = '', ...args] = words;
  const { state, scope } = site;
  const { tracer } = scope;
  if (scope.depth > MAX_DEPTH) mayDestroy(site, words);
  if (words.length === 0 || scope.depth > MAX_DEPTH) return flowOf(state);
  tracer.steps++;
  tracer.trace.runs.push({
    words,
    cwd: state.cwd,
    input: scope.input,
    nested: scope.depth > 0,
    detached: false,
  });
  const call: Invocation = {
    ...site,
    name: basename(typed),
    typed,
    args,
    run: (inner, innerState = state, innerScope = scope) =>
      runWords(inner, { ...site, state: innerState, scope: { ...innerScope, depth: scope.depth + 1 } }),
  };
  const builtin = entryOf(BUILTINS, typed) ?? entryOf(PRINTERS, call.name);
  if (builtin) return builtin(call) ?? flowOf(state);
  let printed = false;
  const print = (output: Stream): void => {
    printed = true;
    scope.print(output);
  };
  const flow = programFor(typed)({
    ...call,
    scope: { ...scope, print },
    run: (...given) => {
      printed = true;
      return call.run(...given);
    },
  });
  if (!printed) scope.print(unknownStream);
  tracer.disturbed = true;
  return flow ?? flowOf(state);
}

/** Gives each of these variables the value that it had in `before`. */
const restore = (flow: Flow, names: string[], before: State): Flow =>
  mapFlow(flow, (after) =>
    names.reduce((current, name) => {
      const variables = new Map(current.variables);
      const exported = new Set(current.exported);
      if (before.variables.has(name)) variables.set(name, valuesOf(before, name));
      else variables.delete(name);
      if (!before.exported.has(name)) exported.delete(name);
      return { ...current, variables, exported };
    }, after),
  );

/** The names that the running function made local are kept under one that no variable can have. */
const LOCALS = ' locals';

function callFunction([name = '', ...args]: string[], site: Site): Flow | undefined {
  const { state, scope } = site;
  const defined = state.functions.get(name);
  if (!defined) return undefined;
  if (scope.depth >= MAX_DEPTH || isExhausted(scope)) {
    mayDestroy(site, args);
    return flowOf({ ...state, cwd: UNKNOWN });
  }
  const inner = { ...scope, source: defined.source, depth: scope.depth + 1 };
  const start = assign(assign(state, '@', args), LOCALS, []);
  const flow = withReturn(inner, (body) => scope.tracer.walk(defined.node.body, start, body));
  const locals = [flow.ok, flow.failed].flatMap((after) => (after ? valuesOf(after, LOCALS) : []));
  return restore(flow, ['@', LOCALS, ...locals], state);
}

export function runCommand(node: Command, before: State, outer: Scope): Flow {
  const part = outer.source.slice(node.pos, node.end);
  let state = before;
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
    if (word.type === 'Word') return expandWord(word, before, outer, node.name?.value !== 'noglob');
    state = applyAssignment(word, state, outer);
    return word.name;
  });
  // zsh puts the program's path in place of `=name`.
  if (before.dialect === 'zsh' && /^=\w/.test(part) && words[0]) words[0] = words[0].slice(1);
  if (words[0] === 'local') state = assign(state, LOCALS, valuesOf(state, LOCALS).concat(words.slice(1)));
  const scope = applyRedirects(node.redirects, { part, state, scope: outer });
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  for (const assignment of assignments) {
    state = applyAssignment(assignment, state, outer);
    if (words.length > 0) state = exportName(state, assignment.name);
  }
  if (words.length === 0) return flowOf(state, /\$\(|`|[<>]/.test(part) ? undefined : true);
  const site = { part, state, scope };
  const names = [...new Set(assignments.map(({ name }) => name))];
  return restore(callFunction(words, site) ?? runWords(words, site), names, before);
}
