// The typing rules and the dataflow are in @zerospot/classfile, which computes stack maps with them.
import { dataflow } from '@zerospot/classfile';

export import branchTarget = dataflow.branchTarget;
export import findBlocks = dataflow.findBlocks;
export import FlowContext = dataflow.FlowContext;
export import InstructionRules = dataflow.InstructionRules;
export import intAt = dataflow.intAt;
export import isStatic = dataflow.isStatic;
export import isStore = dataflow.isStore;
export import localIndex = dataflow.localIndex;
export import localsTouched = dataflow.localsTouched;
export import plainOpcode = dataflow.plainOpcode;
export import shuffle = dataflow.shuffle;
export import StackMapReader = dataflow.StackMapReader;
export import switchOperands = dataflow.switchOperands;
export import switchTargets = dataflow.switchTargets;
export import TypeInferrer = dataflow.TypeInferrer;
export import u2 = dataflow.u2;
export type Blocks = dataflow.Blocks;
export type Site = dataflow.Site;
export type TypeState = dataflow.TypeState;
