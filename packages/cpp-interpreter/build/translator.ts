import type * as Tree from 'acorn';
import { type Emitter, isRelative, type Value, widthOf } from './emitter.js';
import * as wat from './wat.js';

/** The interpreter's source, as JavaScript in which every enum member is a number. */
export interface Source {
  readonly text: string;
  readonly functions: ReadonlyMap<string, Tree.Function>;
  /** The values of its top-level variables. */
  readonly constants: Readonly<Record<string, unknown>>;
  /** The continuations that start with `undoPops()`. */
  readonly givingUp: ReadonlySet<string>;
  /** `Message.proceed`. */
  readonly proceed: number;
}

/** What each local name stands for. */
export type Scope = Map<string, Value>;

export const nameOf = (node?: Tree.AnyNode | null): string =>
  node?.type === 'Identifier' ? node.name : '';
export const statementsOf = (node: Tree.AnyNode): Tree.Statement[] =>
  node.type === 'BlockStatement' ? node.body : [node as Tree.Statement];
export const calleeOf = (node?: Tree.AnyNode | null): string =>
  node?.type === 'CallExpression' ? nameOf(node.callee) : '';

/** WebAssembly has one memory, so the arena and its views are no arguments there. */
export const isMemory = (node: Tree.AnyNode): boolean =>
  node.type === 'ObjectPattern' || nameOf(node) === 'arena' || wat.isView(nameOf(node));
export const parameterName = (node: Tree.Pattern): string =>
  nameOf(node.type === 'AssignmentPattern' ? node.left : node);

/** The cases of a switch, with those that share a body as one. The default has no keys. */
export function groupsOf({ cases }: Tree.SwitchStatement): [keys: number[], Tree.Statement[]][] {
  const keys: number[] = [];
  return cases.flatMap(({ test, consequent }) => {
    if (test) keys.push((test as Tree.Literal).value as number);
    return consequent.length === 0 ? [] : [[keys.splice(0), consequent.flatMap(statementsOf)]];
  });
}

/**
 * Translates statements for an Emitter. It knows only as much JavaScript as the interpreter uses, and
 * refuses the rest. In the dispatch loop each call is inlined, and `return continuation()` is a jump.
 */
export class Translator {
  /** How many inlined functions, and how many loops and switches, lie around the statement. */
  private depth = 0;
  private nesting = 0;

  constructor(
    private readonly source: Source,
    private readonly out: Emitter,
    private readonly what: 'function' | 'loop' | 'fused form',
  ) {}

  statements(nodes: readonly Tree.Statement[], outer: Scope = new Map()): Scope {
    const scope = new Map(outer);
    for (const node of nodes) this.statement(node, scope);
    return scope;
  }

  private statement(node: Tree.Statement | Tree.Expression, scope: Scope): void {
    const { out } = this;
    switch (node.type) {
      case 'BlockStatement':
        return void this.statements(node.body, scope);
      case 'ExpressionStatement': {
        const value = this.value(node.expression, scope);
        return void (value !== '' && out.lines.push(wat.discard(out.code(value))));
      }
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) {
          if (init && isMemory(init)) continue;
          const name = nameOf(id) || this.refuse(id, 'a pattern');
          const value = init ? this.value(init, scope) : 0;
          scope.set(name, node.kind === 'const' ? out.hold(value) : out.keep(out.code(value)));
        }
        return;
      case 'IfStatement': {
        const { test, consequent, alternate } = node;
        const isQuiet = this.isQuiet(consequent) && this.isQuiet(alternate);
        out.lines.push(`${this.test(test, scope, isQuiet)} if`);
        this.block([consequent], scope, isQuiet);
        if (alternate) {
          out.lines.push('else');
          this.block([alternate], scope, isQuiet);
        }
        return void out.lines.push('end');
      }
      case 'WhileStatement':
      case 'ForStatement': {
        const { init, test, update, body } = node as Tree.ForStatement;
        const inner = new Map(scope);
        const isQuiet = this.isQuiet(body);
        if (init) this.statement(init, inner);
        if (!isQuiet) out.settle();
        const condition = test ? this.alone(test, inner) : wat.constant(1);
        out.lines.push(`loop ${condition} if $break${++this.nesting}`);
        this.block([body], inner, isQuiet);
        this.nesting--;
        if (update) this.value(update, inner);
        return void out.lines.push('(br 1) end end');
      }
      case 'SwitchStatement': {
        const key = this.test(node.discriminant, scope, false);
        const label = `$break${++this.nesting}`;
        const cases = groupsOf(node).map(([keys, body]): wat.Case => {
          const start = out.lines.length;
          this.block(body, scope);
          return [keys, out.lines.splice(start).flat().join('\n')];
        });
        this.nesting--;
        return void out.lines.push(wat.jumpTable(key, cases, label));
      }
      case 'BreakStatement':
        out.settle();
        return void out.lines.push(this.nesting > 0 ? `(br $break${this.nesting})` : '(br $next)');
      case 'ReturnStatement':
        if (this.depth > 0) this.refuse(node, 'an early return from an inlined function');
        if (this.what === 'function') return this.result(node.argument, scope);
        return this.return(node.argument!, scope);
      default:
        this.refuse(node, 'this statement');
    }
  }

  /** Returns from a function. One that has no result gives 0. */
  result(node: Tree.Expression | null | undefined, scope: Scope): void {
    this.out.lines.push(`(return ${this.out.code(node ? this.value(node, scope) : 0)})`);
  }

  /** Whether code leaves the stack and bcp alone or gives up, so that it need not be settled for. */
  private isQuiet(node: Tree.Node | null | undefined): boolean {
    const text = node ? this.source.text.slice(node.start, node.end) : '';
    const exits = new RegExp(
      `return (${[...this.source.givingUp].join('|')})\\([\\w ,/*]*\\)`,
      'g',
    );
    return !/\w\(|\b(sp|bcp|break|return)\b/.test(text.replace(exits, ''));
  }

  /** Settles before a choice, so that every path starts from the same state. */
  private test(node: Tree.Expression, scope: Scope, isQuiet: boolean): string {
    const { out } = this;
    const value = this.value(node, scope);
    if (isQuiet || out.isSettled) return out.code(value);
    const held = out.hold(value);
    out.settle();
    return out.code(held);
  }

  private block(body: Tree.Statement[], scope: Scope, isQuiet = false): void {
    const { out } = this;
    const { hasMoved, hasStored } = out;
    this.statements(body, scope);
    if (!isQuiet) out.settle();
    const leaves = body.flatMap(statementsOf).at(-1)?.type === 'ReturnStatement';
    if (leaves) Object.assign(out, { hasMoved, hasStored });
  }

  private return(node: Tree.Expression, scope: Scope): void {
    const { out, source } = this;
    const target = source.functions.get(calleeOf(node));
    if (!target) {
      const value = this.value(node, scope);
      const code = out.code(out.hold(value));
      out.settle();
      return void out.lines.push(value === source.proceed ? '(br $dispatch)' : `(return ${code})`);
    }
    const label = calleeOf(node);
    const isFused = this.what === 'fused form';
    const givesUp = source.givingUp.has(label);
    if (givesUp && (out.hasMoved || (isFused && out.hasStored)))
      this.refuse(node, 'giving up after a change');
    if (givesUp && isFused) return void out.lines.push('(br $unfused)');
    (node as Tree.CallExpression).arguments.forEach((argument, index) => {
      const code = out.code(this.value(argument, scope));
      out.lines.push(wat.set(`$${label}.${nameOf(target.params[index])}`, code));
    });
    if (!givesUp) out.settle();
    out.lines.push(`(br $${label})`);
  }

  private value(node: Tree.AnyNode, scope: Scope): Value {
    const { out } = this;
    const code = (part: Tree.AnyNode): string => out.code(this.value(part, scope));
    switch (node.type) {
      case 'Literal':
        if (typeof node.value === 'string') this.refuse(node, 'a string');
        return typeof node.value === 'bigint' ? wat.constant(node.value) : Number(node.value);
      case 'Identifier': {
        const { name } = node;
        if (scope.has(name)) return scope.get(name)!;
        if (name === 'sp' || name === 'bcp')
          return { kind: 'relative', register: name, offset: out.behind[name] };
        const constant = this.source.constants[name];
        return typeof constant === 'number' ? constant : wat.get(`$${name}`);
      }
      case 'MemberExpression': {
        const table = this.source.constants[nameOf(node.object)];
        if (!Array.isArray(table)) return out.load(...this.place(node, scope));
        const index = this.value(node.property, scope);
        return typeof index === 'number' ? table[index] : wat.lookUp(table, out.code(index));
      }
      case 'UnaryExpression': {
        const value = this.value(node.argument, scope);
        if (node.operator === 'void') return value;
        if (node.operator === '-' && typeof value === 'number') return -value;
        return wat.unary(node.operator, out.code(value));
      }
      case 'BinaryExpression':
        return this.binary(
          node.operator,
          this.value(node.left, scope),
          this.value(node.right, scope),
        );
      case 'LogicalExpression': {
        const [left, right] = [code(node.left), this.alone(node.right, scope)];
        return node.operator === '&&'
          ? wat.choice(left, right, wat.constant(0))
          : wat.either(left, right);
      }
      case 'ConditionalExpression':
        return wat.choice(
          code(node.test),
          this.alone(node.consequent, scope),
          this.alone(node.alternate, scope),
        );
      case 'CallExpression': {
        const name = this.source.text.slice(node.callee.start, node.callee.end);
        const primitive = wat.primitives[name];
        const isInlined = !primitive && this.what !== 'function' && this.source.functions.has(name);
        if (isInlined) return this.inline(node, scope);
        const operands = this.argumentsOf(node)
          .filter((each) => !isMemory(each))
          .map(code);
        return primitive?.(...operands) ?? `(call $${name} ${operands.join(' ')})`;
      }
      case 'UpdateExpression':
        return this.assign(node.argument, node.operator[0], () => 1, scope);
      case 'AssignmentExpression':
        return this.assign(
          node.left,
          node.operator.slice(0, -1),
          () => this.value(node.right, scope),
          scope,
        );
      default:
        return this.refuse(node, 'this expression');
    }
  }

  private binary(operator: string, left: Value, right: Value): Value {
    if (typeof right === 'number' && (operator === '+' || operator === '-')) {
      const offset = operator === '+' ? right : -right;
      if (isRelative(left)) return { ...left, offset: left.offset + offset };
      if (offset === 0) return left;
      if (typeof left !== 'number') return wat.plus(this.out.code(left), offset);
    }
    if (typeof left === 'number' && typeof right === 'number' && operator === '*')
      return left * right;
    return wat.binary(operator, this.out.code(left), this.out.code(right));
  }

  /** The view and the address of `i32[address]`, `f64[address >> 1]` and the like. */
  private place(node: Tree.MemberExpression, scope: Scope): [wat.View, Value] {
    const { object } = node;
    const view = nameOf(object.type === 'MemberExpression' ? object.property : object);
    if (!wat.isView(view)) return this.refuse(node, 'this property');
    const index = node.property;
    if (widthOf(view) === 1) return [view, this.value(index, scope)];
    const isHalved = index.type === 'BinaryExpression' && index.operator === '>>';
    if (isHalved && this.value(index.right, scope) === 1)
      return [view, this.value(index.left, scope)];
    return [view, this.binary('<<', this.value(index, scope), 1)];
  }

  /** An assignment, which may be a compound one. It has no value. */
  private assign(
    target: Tree.AnyNode,
    operator: string,
    operand: () => Value,
    scope: Scope,
  ): Value {
    const { out } = this;
    const place = target.type === 'MemberExpression' ? this.place(target, scope) : undefined;
    const old = place ? out.load(...place) : this.value(target, scope);
    const value = operator ? this.binary(operator, old, operand()) : operand();
    if (place) out.store(...place, value);
    else if (isRelative(old)) out.move(old.register, value);
    else {
      out.hasStored ||= !scope.has(nameOf(target));
      out.lines.push(`${out.code(value)} ${out.code(old).replace('local.get', 'local.set')}`);
    }
    return '';
  }

  /** With the defaults of those that are left out. */
  private argumentsOf(call: Tree.CallExpression): Tree.AnyNode[] {
    const rest = this.source.functions.get(calleeOf(call))?.params.slice(call.arguments.length);
    return [
      ...call.arguments,
      ...(rest ?? []).map((each) => (each as Tree.AssignmentPattern).right),
    ];
  }

  private inline(call: Tree.CallExpression, outer: Scope): Value {
    const { params, body } = this.source.functions.get(calleeOf(call))!;
    const scope: Scope = new Map();
    this.argumentsOf(call).forEach((argument, index) =>
      scope.set(parameterName(params[index]), this.out.hold(this.value(argument, outer))),
    );
    if (body.type !== 'BlockStatement') return this.value(body, scope);
    const last = body.body.at(-1);
    const result = last?.type === 'ReturnStatement' ? last.argument : undefined;
    this.depth++;
    const inner = this.statements(result ? body.body.slice(0, -1) : body.body, scope);
    this.depth--;
    return result ? this.value(result, inner) : '';
  }

  /** An expression that runs only sometimes, or repeatedly, and so can have no statement before it. */
  private alone(node: Tree.AnyNode, scope: Scope): string {
    const state = (): string => JSON.stringify([this.out.lines.length, this.out.behind]);
    const before = state();
    const code = this.out.code(this.value(node, scope));
    return state() === before ? code : this.refuse(node, 'this call under a condition');
  }

  private refuse(node: Tree.Node, what: string): never {
    throw new Error(`cannot build ${what}: ${this.source.text.slice(node.start, node.end)}`);
  }
}
