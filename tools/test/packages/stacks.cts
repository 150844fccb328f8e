// CommonJS gets another copy of fast-check than ES modules do, with types of its own.
import arbitraries = require('@zerospot/arbitraries');
import arenas = require('@zerospot/arena');
import stacks = require('@zerospot/zero-stack');
import constants = require('@zerospot/zero-stack/constants');
import fc = require('fast-check');

const arena = new arenas.Arena();
const property = fc.property(fc.commands(arbitraries.frameCommands()), (commands) => {
  const model: arbitraries.FrameModel = { capacity: 40, frames: [] };
  fc.modelRun(() => ({ model, real: stacks.ZeroStack.create(40, arena) }), commands);
});
fc.assert(property, { numRuns: 5 });
console.log(arbitraries.programs() instanceof fc.Arbitrary, constants.FrameType[1]);
