import { Access } from '../constants.js';

type FlagNames = Record<string, Access>;

const visibility = { public: Access.public, private: Access.private, protected: Access.protected };
const member = { ...visibility, static: Access.static, final: Access.final };
const origin = { synthetic: Access.synthetic, mandated: Access.mandated };
const kindOfClass = {
  interface: Access.interface,
  abstract: Access.abstract,
  synthetic: Access.synthetic,
  annotation: Access.annotation,
  enum: Access.enum,
};

/** A bit's name depends on what it describes. */
const flagNames = {
  class: {
    public: Access.public,
    final: Access.final,
    super: Access.super,
    ...kindOfClass,
    module: Access.module,
  },
  innerClass: { ...member, ...kindOfClass },
  field: {
    ...member,
    volatile: Access.volatile,
    transient: Access.transient,
    synthetic: Access.synthetic,
    enum: Access.enum,
  },
  method: {
    ...member,
    synchronized: Access.synchronized,
    bridge: Access.bridge,
    varargs: Access.varargs,
    native: Access.native,
    abstract: Access.abstract,
    strictfp: Access.strict,
    synthetic: Access.synthetic,
  },
  parameter: { final: Access.final, ...origin },
  module: { open: Access.open, ...origin },
  requires: { transitive: Access.transitive, static: Access.staticPhase, ...origin },
  grant: origin,
} satisfies Record<string, FlagNames>;

export type FlagOwner = keyof typeof flagNames;

/** The names of the bits that are set. */
export function flagWords(flags: number, owner: FlagOwner): string[] {
  const names: FlagNames = flagNames[owner];
  return Object.keys(names).filter((name) => flags & names[name]);
}
