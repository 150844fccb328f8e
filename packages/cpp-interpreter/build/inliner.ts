import type * as Tree from 'acorn';
import { type Emitter, isRelative, type Value, type View, widths } from './emitter.js';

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

/**
 * Copies statements to an Emitter, with each call inlined and each `return continuation()` made a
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
        return this.emit(this.value(node.expression, scope));
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) {
          const name = nameOf(id) || this.refuse(id, 'a pattern');
          const value = this.value(init!, scope);
          scope.set(name, node.kind === 'const' ? out.hold(value) : out.newVariable());
          if (node.kind !== 'const') this.emit(`${scope.get(name)} = ${out.code(value)}`);
        }
        return;
      case 'IfStatement': {
        const { test, consequent, alternate } = node;
        const isQuiet = this.isQuiet(consequent) && this.isQuiet(alternate);
        this.block(`if (${this.test(test, scope, isQuiet)})`, [consequent], scope, isQuiet);
        return alternate ? this.block('else', [alternate], scope, isQuiet) : undefined;
      }
      case 'ForStatement': {
        const inner = new Map(scope);
        const isQuiet = this.isQuiet(node.body);
        if (node.init) this.statement(node.init, inner);
        if (!isQuiet) out.settle();
        const [test, update] = [node.test!, node.update!].map((part) => this.alone(part, inner));
        return this.block(`for (; ${test}; ${update})`, [node.body], inner, isQuiet);
      }
      case 'SwitchStatement':
        out.lines.push(`switch (${this.test(node.discriminant, scope, false)}) {`);
        for (const { test, consequent } of node.cases)
          this.block(test ? `case ${this.alone(test, scope)}:` : 'default:', consequent, scope);
        return void out.lines.push('}');
      case 'BreakStatement':
        // Straight there: if the cases merged first, V8 would keep fewer registers across `next`.
        out.settle();
        return this.emit('break next');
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

  /** Settles before a choice, so that a path that the warm-up does not take is a bare jump. */
  private test(node: Tree.Expression, scope: Scope, isQuiet: boolean): string {
    const { out } = this;
    const value = this.value(node, scope);
    if (isQuiet || out.isSettled) return out.code(value);
    const held = out.hold(value);
    out.settle();
    return out.code(held);
  }

  private block(head: string, body: Tree.Statement[], scope: Scope, isQuiet = false): void {
    const { out } = this;
    const { hasMoved, hasStored } = out;
    out.lines.push(`${head} {`);
    this.statements(body, scope);
    if (!isQuiet) out.settle();
    out.lines.push('}');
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
      return this.emit(value === source.proceed ? 'continue' : `return ${code}`);
    }
    const label = calleeOf(node);
    const givesUp = source.givingUp.has(label);
    if (givesUp && (out.hasMoved || (this.isFused && out.hasStored)))
      this.refuse(node, 'giving up after a change');
    if (givesUp && this.isFused) return this.emit('break unfused');
    (node as Tree.CallExpression).arguments.forEach((argument, index) => {
      const code = out.code(this.value(argument, scope));
      this.emit(`${label}$${nameOf(target.params[index])} = ${code}`);
    });
    if (!givesUp) out.settle();
    this.emit(`break ${label}`);
  }

  private value(node: Tree.AnyNode, scope: Scope): Value {
    const { out } = this;
    const code = (part: Tree.AnyNode): string => out.code(this.value(part, scope));
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'number' ? node.value : node.raw!;
      case 'Identifier': {
        const { name } = node;
        if (scope.has(name) || (name !== 'sp' && name !== 'bcp')) return scope.get(name) ?? name;
        return { kind: 'relative', register: name, offset: out.behind[name] };
      }
      case 'MemberExpression': {
        if (!node.computed) return `${code(node.object)}.${nameOf(node.property)}`;
        const place = this.place(node, scope);
        return place ? out.load(...place) : `${code(node.object)}[${code(node.property)}]`;
      }
      case 'UnaryExpression': {
        const value = this.value(node.argument, scope);
        if (node.operator === 'void') return value;
        if (node.operator === '-' && typeof value === 'number') return -value;
        return `(${node.operator} ${out.code(value)})`;
      }
      case 'BinaryExpression':
        return this.binary(node.operator, this.value(node.left, scope), node.right, scope);
      case 'LogicalExpression':
        return `(${code(node.left)} ${node.operator} ${this.alone(node.right, scope)})`;
      case 'ConditionalExpression':
        return `(${code(node.test)} ? ${this.alone(node.consequent, scope)} : ${this.alone(node.alternate, scope)})`;
      case 'CallExpression':
        if (this.source.functions.has(calleeOf(node))) return this.inline(node, scope);
        return `${code(node.callee)}(${node.arguments.map(code).join(', ')})`;
      case 'UpdateExpression': {
        const variable = this.variable(node.argument, scope);
        return node.prefix ? `(${node.operator}${variable})` : `(${variable}${node.operator})`;
      }
      case 'AssignmentExpression':
        return this.assign(node, scope);
      default:
        return this.refuse(node, 'this expression');
    }
  }

  private binary(operator: string, left: Value, node: Tree.AnyNode, scope: Scope): Value {
    const right = this.value(node, scope);
    if (typeof right === 'number' && (operator === '+' || operator === '-')) {
      const offset = operator === '+' ? right : -right;
      if (isRelative(left)) return { ...left, offset: left.offset + offset };
      if (offset === 0) return left;
    }
    if (typeof left === 'number' && typeof right === 'number' && operator === '*')
      return left * right;
    return `(${this.out.code(left)} ${operator} ${this.out.code(right)})`;
  }

  /** The view and the address of `i32[address]`, `f64[address >> 1]` and the like. */
  private place(node: Tree.AnyNode, scope: Scope): [View, Value] | undefined {
    if (node.type !== 'MemberExpression' || !(nameOf(node.object) in widths)) return undefined;
    const view = nameOf(node.object) as View;
    const index = node.property;
    if (widths[view] === 1) return [view, this.value(index, scope)];
    const isHalved = index.type === 'BinaryExpression' && index.operator === '>>';
    if (isHalved && this.value(index.right, scope) === 1)
      return [view, this.value(index.left, scope)];
    return this.refuse(node, 'an index of 8 bytes that is not `address >> 1`');
  }

  /** The code of something that is about to be changed in place. */
  private variable(node: Tree.AnyNode, scope: Scope): string {
    this.out.hasStored ||= !scope.has(nameOf(node));
    if (node.type === 'ObjectPattern') return this.source.text.slice(node.start, node.end);
    const place = this.place(node, scope);
    const value = place ? place[1] : this.value(node, scope);
    if (isRelative(value) || (!place && typeof value !== 'string'))
      this.refuse(node, 'this change in place');
    return this.out.code(place ? this.out.load(...place) : value);
  }

  private assign({ left, operator, right }: Tree.AssignmentExpression, scope: Scope): Value {
    const { out } = this;
    const register = nameOf(left);
    if (register === 'sp' || register === 'bcp') {
      const isSum = right.type === 'BinaryExpression' && right.operator === '+';
      if (operator !== '=')
        out.move(
          register,
          this.binary(operator.slice(0, -1), this.value(left, scope), right, scope),
          0,
        );
      else if (isSum && right.right.type === 'Literal')
        out.move(register, this.value(right.left, scope), right.right.value as number);
      else out.move(register, this.value(right, scope), 0);
      return '';
    }
    const place = operator === '=' ? this.place(left, scope) : undefined;
    if (!place)
      return `(${this.variable(left, scope)} ${operator} ${out.code(this.value(right, scope))})`;
    out.store(...place, this.value(right, scope));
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

  private emit(statement: Value): void {
    if (statement !== '') this.out.lines.push(`${this.out.code(statement)};`);
  }

  private refuse(node: Tree.Node, what: string): never {
    throw new Error(`cannot build ${what}: ${this.source.text.slice(node.start, node.end)}`);
  }
}
