// The typing rules and the dataflow are in @zerospot/classfile, which computes stack maps with them.
import { dataflow } from '@zerospot/classfile';

export const {
  branchTarget,
  findBlocks,
  FlowContext,
  InstructionRules,
  intAt,
  isStatic,
  isStore,
  localIndex,
  localsTouched,
  plainOpcode,
  shuffle,
  StackMapReader,
  switchOperands,
  switchTargets,
  TypeInferrer,
  u2,
} = dataflow;
export type Blocks = dataflow.Blocks;
export type Site = dataflow.Site;
export type TypeState = dataflow.TypeState;
