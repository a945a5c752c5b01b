// Loops. One over known values is run for each; any other is run with whatever its body changes unknown.
import type { ArithmeticFor, CompoundList, For, Select, While } from 'unbash';
import { isExhausted, type Scope, uncertain } from './scope.ts';
import { assign, type Flow, flowOf, merge, settle, type State, valuesOf } from './state.ts';
import { linesOf, UNKNOWN } from './text.ts';
import { mayDestroy } from './unseen.ts';
import { expandWord, runSubstitutions } from './words.ts';

const MAX_ROUNDS = 100;

type Round = (state: State, scope: Scope) => State | undefined;

function runRounds(rounds: Round[], start: State, scope: Scope): Flow {
  const broken: State[] = [];
  let state: State | undefined = start;
  for (const [index, round] of rounds.entries()) {
    if (!state) break;
    if (index >= MAX_ROUNDS || (index > 0 && isExhausted(scope))) {
      mayDestroy({ part: scope.source, state, scope });
      state = merge(start, state);
      break;
    }
    const continued: State[] = [];
    const end = round(state, { ...scope, jumps: { ...scope.jumps, break: broken, continue: continued } });
    state = merge(end, ...continued);
  }
  const after = merge(state, ...broken);
  return after ? flowOf(after) : {};
}

const runBody = (body: CompoundList, state: State, scope: Scope): State | undefined =>
  settle(scope.tracer.walk(body, state, scope));

/** A second round sees what the first one changed as unknown, and so stands for all the later ones. */
function runUnknownRounds(round: Round, start: State, scope: Scope): Flow {
  const mayRun: Round = (state, inner) => merge(state, round(state, uncertain(inner)));
  return runRounds([mayRun, mayRun], start, scope);
}

export function runFor(node: For | Select | ArithmeticFor, start: State, scope: Scope): Flow {
  if (node.type === 'ArithmeticFor') {
    for (const expression of [node.initialize, node.test, node.update])
      if (expression) runSubstitutions(expression, start, scope);
    return runUnknownRounds((state, inner) => runBody(node.body, state, inner), start, scope);
  }
  const values = node.wordlist?.flatMap((word) => expandWord(word, start, scope)) ?? valuesOf(start, '@');
  const rounds = (node.type === 'Select' ? [UNKNOWN] : values).map(
    (value): Round =>
      (state, inner) =>
        runBody(node.body, assign(state, node.name.value, [value]), inner),
  );
  return runRounds(rounds, start, scope);
}

/** The variable of `while read -r NAME`. */
function lineVariable({ kind, clause }: While): string | undefined {
  const [{ command } = {}, second] = clause.commands;
  if (kind !== 'while' || second || command?.type !== 'Command' || command.name?.value !== 'read')
    return undefined;
  const [name, other] = command.args.map(({ text }) => text).filter((text) => !/^(-r?d?|''|"")$/.test(text));
  return other === undefined && command.redirects.length === 0 ? name : undefined;
}

export function runWhile(node: While, start: State, scope: Scope): Flow {
  const name = lineVariable(node);
  if (name !== undefined) {
    const rounds = linesOf(scope.input()).map(
      (line): Round =>
        (state, inner) =>
          runBody(node.body, assign(state, name, [line]), { ...inner, input: () => UNKNOWN }),
    );
    return runRounds(rounds, start, scope);
  }
  const round: Round = (state, inner) => {
    const { ok, failed } = scope.tracer.walk(node.clause, state, inner);
    const [entered, left] = node.kind === 'while' ? [ok, failed] : [failed, ok];
    return merge(left, entered && runBody(node.body, entered, inner));
  };
  return runUnknownRounds(round, start, scope);
}
