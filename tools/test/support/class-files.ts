// The entry of the bundle that `bundleClassFiles` makes.

export * from '@zerospot/classfile';
export { JImage } from '@zerospot/classpath';
export { FrameMaps, SlotKind, Verifier } from '@zerospot/verifier';
