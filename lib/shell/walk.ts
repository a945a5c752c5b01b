// Follows a script's control flow, with one state for success and one for failure.
import type { AndOr, Case, If, Pipeline, Statement, SyntaxNode } from 'unbash';
import { applyRedirects, runCommand } from './commands.ts';
import { evaluateExpression } from './conditions.ts';
import { runFor, runWhile } from './loops.ts';
import { patternMatcher } from './patterns.ts';
import { captured, inSubshell, type Scope, uncertain } from './scope.ts';
import { type Flow, flowOf, merge, mergeFlows, settle, type State } from './state.ts';
import { isKnown, UNKNOWN } from './text.ts';
import { expandPattern, expandText, runSubstitutions } from './words.ts';

const walkSubshell = (node: SyntaxNode, state: State, scope: Scope): Flow =>
  inSubshell(state, scope, (inner) => walk(node, state, inner));

function walkBackground(node: SyntaxNode, state: State, scope: Scope): Flow {
  const { runs } = scope.tracer.trace;
  const first = runs.length;
  walkSubshell(node, state, scope);
  for (const run of runs.slice(first).filter(({ detached }) => !detached)) {
    run.detached = true;
    scope.jobs.push(run);
  }
  return flowOf(state, true);
}

function walkList(statements: readonly Statement[], start: State, scope: Scope): Flow {
  let flow = flowOf(start, true);
  for (const { command, background } of statements) {
    let state = settle(flow);
    if (!state) break;
    // Under `set -e` the shell may have ended with that failure, so where it would stand proves nothing.
    if (state.exitsOnError && !flow.ok) state = { ...state, cwd: UNKNOWN };
    flow = background ? walkBackground(command, state, scope) : walk(command, state, scope);
    if (command.type === 'AndOr' && !flow.ok && flow.failed?.exitsOnError) flow = flowOf(flow.failed);
  }
  return flow;
}

/** Whether it is run for its answer. */
const isTest = (node: SyntaxNode | undefined): boolean =>
  node?.type === 'Command'
    ? /^(\[|test|grep)$/.test(node.name?.value ?? '')
    : node?.type === 'TestCommand' ||
      node?.type === 'ArithmeticCommand' ||
      (node?.type === 'Pipeline' && (node.prefixes.length > 0 || isTest(node.commands.at(-1))));

function walkAndOr({ commands, operators }: AndOr, start: State, scope: Scope): Flow {
  let flow = flowOf(start, true);
  let isTested = false;
  for (const [index, command] of commands.entries()) {
    const [state, skipped] =
      operators[index - 1] === '||' ? [flow.failed, { ok: flow.ok }] : [flow.ok, { failed: flow.failed }];
    const isOpen = flow.ok !== undefined && flow.failed !== undefined;
    isTested ||= isOpen && (operators[index - 1] === '||' || isTest(commands[index - 1]));
    if (state)
      flow = mergeFlows([walk(command, state, isOpen ? uncertain(scope, isTested) : scope), skipped]);
  }
  return flow;
}

function walkPipeline({ commands, prefixes }: Pipeline, state: State, scope: Scope): Flow {
  let flow = flowOf(state);
  const [only] = commands;
  if (only && commands.length === 1) flow = walk(only, state, scope);
  else {
    let { input } = scope;
    for (const command of commands) {
      input = captured({ ...scope, input }, (inner) => {
        // zsh runs the last command of a pipe in the shell itself.
        const staysHere = command === commands.at(-1) && state.dialect !== 'bash';
        const before = flow.ok ?? state;
        const after = settle(staysHere ? walk(command, before, inner) : walkSubshell(command, state, inner));
        // The status is the last program's, so a merge that fails earlier in the pipe goes unnoticed.
        flow = flowOf((staysHere && state.dialect === 'zsh' ? after : merge(before, after)) ?? state);
      });
    }
    scope.print(input);
  }
  const negations = prefixes.filter(({ type }) => type === 'Negation').length;
  return negations % 2 === 1 ? { ok: flow.failed, failed: flow.ok } : flow;
}

function walkIf(node: If, start: State, outer: Scope): Flow {
  const flows: Flow[] = [];
  let state: State | undefined = start;
  let scope = outer;
  for (const { clause, then } of [node, ...node.elif]) {
    if (!state) break;
    const { ok, failed } = walk(clause, state, scope);
    if (ok && failed) scope = uncertain(outer);
    if (ok) flows.push(walk(then, ok, scope));
    state = failed;
  }
  if (state) flows.push(node.else ? walk(node.else, state, scope) : { ok: state });
  return mergeFlows(flows);
}

function walkCase({ word, items }: Case, state: State, scope: Scope): Flow {
  const subject = expandText(word, state, scope);
  const flows: Flow[] = [];
  for (const { pattern, body, terminator } of items) {
    const patterns = pattern.map((one) => expandPattern(one, state, scope));
    const isDecided = scope.tracer.disk && flows.length === 0 && [subject, ...patterns].every(isKnown);
    if (isDecided && !patterns.some((one) => patternMatcher(one)(subject))) continue;
    if (isDecided && (terminator ?? ';;') === ';;') return walk(body, state, scope);
    flows.push(walk(body, state, uncertain(scope)));
  }
  return mergeFlows([...flows, { ok: state }]);
}

export function walk(node: SyntaxNode, state: State, scope: Scope): Flow {
  scope.tracer.steps++;
  if (node.type === 'Command') return runCommand(node, state, scope);
  if (node.type === 'Script' || node.type === 'CompoundList') return walkList(node.commands, state, scope);
  if (node.type === 'AndOr') return walkAndOr(node, state, scope);
  if (node.type === 'Pipeline') return walkPipeline(node, state, scope);
  if (node.type === 'If') return walkIf(node, state, scope);
  if (node.type === 'Case') return walkCase(node, state, scope);
  if (node.type === 'While') return runWhile(node, state, scope);
  if (node.type === 'For' || node.type === 'Select' || node.type === 'ArithmeticFor')
    return runFor(node, state, scope);
  if (node.type === 'Subshell') return walkSubshell(node.body, state, scope);
  if (node.type === 'BraceGroup') return walk(node.body, state, scope);
  if (node.type === 'Coproc') return walkBackground(node.body, state, scope);
  if (node.type === 'TestCommand') return flowOf(state, evaluateExpression(node.expression, state, scope));
  if (node.type === 'Redirected') {
    const part = scope.source.slice(node.pos, node.end);
    return walk(node.command, state, applyRedirects(node.redirects, { part, state, scope }));
  }
  if (node.type === 'Function') {
    const functions = new Map(state.functions).set(node.name.value, { node, source: scope.source });
    return flowOf({ ...state, functions }, true);
  }
  runSubstitutions(node, state, scope);
  // Arithmetic may assign to any variable that it names.
  const named = new Set(scope.source.slice(node.pos, node.end).match(/\w+/g));
  return flowOf({ ...state, variables: new Map([...state.variables].filter(([name]) => !named.has(name))) });
}
