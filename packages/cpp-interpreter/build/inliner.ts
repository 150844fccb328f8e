import type * as Tree from 'acorn';
import { type Emitter, isRelative, type Value, widthOf } from './emitter.js';
import * as wat from './wat.js';

/** The loop's source, as JavaScript in which every enum member is a number. */
export interface Source {
  readonly text: string;
  readonly functions: ReadonlyMap<string, Tree.Function>;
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

/** The cases of a switch, with those that share a body as one. The default has no keys. */
export function groupsOf({ cases }: Tree.SwitchStatement): [keys: number[], Tree.Statement[]][] {
  const keys: number[] = [];
  return cases.flatMap(({ test, consequent }) => {
    if (test) keys.push((test as Tree.Literal).value as number);
    return consequent.length === 0 ? [] : [[keys.splice(0), consequent.flatMap(statementsOf)]];
  });
}

/**
 * Translates statements for an Emitter, with each call inlined and each `return continuation()` made a
 * jump. It knows only as much JavaScript as the loop uses, and refuses the rest.
 */
export class Inliner {
  private depth = 0;

  constructor(
    private readonly source: Source,
    private readonly out: Emitter,
    private readonly isFused: boolean = false,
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
      case 'ExpressionStatement':
        return void this.value(node.expression, scope);
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) {
          const name = nameOf(id) || this.refuse(id, 'a pattern');
          const value = this.value(init!, scope);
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
      case 'ForStatement': {
        const inner = new Map(scope);
        const isQuiet = this.isQuiet(node.body);
        if (node.init) this.statement(node.init, inner);
        if (!isQuiet) out.settle();
        out.lines.push(`loop ${this.alone(node.test!, inner)} if`);
        this.block([node.body], inner, isQuiet);
        this.value(node.update!, inner);
        return void out.lines.push('(br 1) end end');
      }
      case 'SwitchStatement': {
        const key = this.test(node.discriminant, scope, false);
        const cases = groupsOf(node).map(([keys, body]): wat.Case => {
          const start = out.lines.length;
          this.block(body, scope);
          return [keys, out.lines.splice(start).flat().join('\n')];
        });
        return void out.lines.push(wat.jumpTable(key, cases));
      }
      case 'BreakStatement':
        out.settle();
        return void out.lines.push('(br $next)');
      case 'ReturnStatement':
        if (this.depth > 0) this.refuse(node, 'an early return from an inlined function');
        return this.return(node.argument!, scope);
      default:
        this.refuse(node, 'this statement');
    }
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
    const givesUp = source.givingUp.has(label);
    if (givesUp && (out.hasMoved || (this.isFused && out.hasStored)))
      this.refuse(node, 'giving up after a change');
    if (givesUp && this.isFused) return void out.lines.push('(br $unfused)');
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
        return typeof node.value === 'number' ? node.value : wat.constant(node.value as bigint);
      case 'Identifier': {
        const { name } = node;
        if (scope.has(name) || (name !== 'sp' && name !== 'bcp'))
          return scope.get(name) ?? wat.get(`$${name}`);
        return { kind: 'relative', register: name, offset: out.behind[name] };
      }
      case 'MemberExpression':
        return out.load(...this.place(node, scope));
      case 'UnaryExpression': {
        const value = this.value(node.argument, scope);
        if (node.operator === 'void') return value;
        if (node.operator === '-' && typeof value === 'number') return -value;
        if (node.operator !== '-' && node.operator !== '!') this.refuse(node, 'this operator');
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
        if (node.operator === '&&') return wat.choice(left, right, wat.constant(0));
        return wat.choice(left, wat.constant(1), right);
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
        if (!primitive && this.source.functions.has(name)) return this.inline(node, scope);
        return `(${primitive ?? `call $${name}`} ${node.arguments.map(code).join(' ')})`;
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
    const view = nameOf(node.object);
    if (!wat.isView(view)) return this.refuse(node, 'this property');
    const index = node.property;
    if (widthOf(view) === 1) return [view, this.value(index, scope)];
    const isHalved = index.type === 'BinaryExpression' && index.operator === '>>';
    if (isHalved && this.value(index.right, scope) === 1)
      return [view, this.value(index.left, scope)];
    return this.refuse(node, 'an index of 8 bytes that is not `address >> 1`');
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

  private inline(call: Tree.CallExpression, outer: Scope): Value {
    const { params, body } = this.source.functions.get(calleeOf(call))!;
    const scope: Scope = new Map();
    params.forEach((parameter, index) => {
      const hasDefault = parameter.type === 'AssignmentPattern';
      const name = nameOf(hasDefault ? parameter.left : parameter);
      const argument = call.arguments[index] ?? (hasDefault && parameter.right);
      scope.set(name, this.out.hold(this.value(argument, outer)));
    });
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
