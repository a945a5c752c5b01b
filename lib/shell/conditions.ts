// Works out `test`, `[` and `[[`, so that a branch which will not run is not held against a command.
// Without the disk, a glob's values are not known, so no test is decided.
import type { TestExpression } from 'unbash';
import { patternMatcher } from './patterns.ts';
import type { Scope } from './scope.ts';
import type { State } from './state.ts';
import { isKnown } from './text.ts';
import { expandPattern, expandText } from './words.ts';

/** Undefined if it could go either way. */
type Answer = boolean | undefined;

const not = (answer: Answer): Answer => (answer === undefined ? undefined : !answer);

function unary(operator: string, operand: string, { cwd }: State, { tracer }: Scope): Answer {
  if (!isKnown(operand) || !tracer.disk) return undefined;
  if (operator === '-n' || operator === '-z') return (operand === '') === (operator === '-z');
  const isLinkTest = operator === '-L' || operator === '-h';
  const kind = tracer.disturbed ? undefined : tracer.disk?.kindOf(cwd, operand, !isLinkTest);
  if (kind === undefined) return undefined;
  if (isLinkTest) return kind === 'link';
  if (operator === '-e') return kind !== 'missing';
  if (operator === '-d' || operator === '-f') return kind === (operator === '-d' ? 'folder' : 'file');
  return kind === 'missing' && /^-[rswx]$/.test(operator) ? false : undefined;
}

function binary(left: string, operator: string, right: string, isEqual = left === right): Answer {
  if (!isKnown(left + right)) return undefined;
  if (/^(==?|!=)$/.test(operator)) return isEqual !== (operator === '!=');
  const difference = Number(left) - Number(right);
  if (Number.isNaN(difference) || !/^-(eq|ne|[lg][te])$/.test(operator)) return undefined;
  const holding = difference === 0 ? '-eq -le -ge' : difference < 0 ? '-ne -lt -le' : '-ne -gt -ge';
  return holding.includes(operator);
}

export function evaluateTest(args: string[], state: State, scope: Scope): Answer {
  const negated = args[0] === '!' && args.length > 1;
  const words = args.slice(negated ? 1 : 0);
  const [first = '', second = '', third = ''] = words;
  let answer: Answer;
  if (words.length <= 1) answer = unary('-n', first, state, scope);
  if (words.length === 2) answer = unary(first, second, state, scope);
  if (words.length === 3) answer = scope.tracer.disk && binary(first, second, third);
  return negated ? not(answer) : answer;
}

export function evaluateExpression(node: TestExpression, state: State, scope: Scope): Answer {
  switch (node.type) {
    case 'TestUnary':
      return unary(node.operator, expandText(node.operand, state, scope), state, scope);
    case 'TestBinary': {
      const [left, right] = [expandText(node.left, state, scope), expandPattern(node.right, state, scope)];
      return scope.tracer.disk && binary(left, node.operator, right, patternMatcher(right)(left));
    }
    case 'TestGroup':
      return evaluateExpression(node.expression, state, scope);
    case 'TestNot': {
      const answer = evaluateExpression(node.operand, state, scope);
      return node.negations.length % 2 === 1 ? not(answer) : answer;
    }
    case 'TestLogical': {
      const answers = node.operands.map((operand) => evaluateExpression(operand, state, scope));
      const decisive = node.operator === '||';
      if (answers.includes(decisive)) return decisive;
      return answers.includes(undefined) ? undefined : !decisive;
    }
  }
}
