import type { Ref } from '@zerospot/arena';
import type { KlassFlag } from '@zerospot/arena/constants';
import type { MethodKind } from '@zerospot/interpreter/constants';
import type { ClassLoaderData } from './class-loader-data.js';
import type { FieldAccess, JavaField } from './java-field.js';
import type { Klass } from './klass.js';
import type { Universe } from './universe.js';

/** How the VM lays out a boot class that it has a hand in. */
export interface SpecialClass {
  /** Where its declared fields start, in units, if the VM injects its own before them. */
  readonly injectedEnd?: number;
  /** The offsets of the injected fields that hold references. */
  readonly injectedReferences?: readonly number[];
  /** Fields that the interpreters know the offsets of. They lie first, in this order. */
  readonly leadingFields?: readonly string[];
  /** Reference fields that the collector does not trace, since it processes them itself. */
  readonly untracedFields?: readonly string[];
  /** What the collector must know its instances for: a kind of Reference, a class loader or a stack chunk. */
  readonly instanceKind?: KlassFlag;
}

/** What a `ClassLoader` object says of itself. */
export interface LoaderTraits {
  /** One of `reflection` exists only to hold an accessor that the library generated. */
  readonly kind: 'boot' | 'platform' | 'application' | 'reflection' | 'custom';
  readonly isParallelCapable: boolean;
  /** As in messages: `'app'`. */
  readonly nameAndId: string;
}

/** Which of the rules of JVMS §5.3.5 keeps a class from a sealed supertype. */
export type SealingRule = 'module' | 'package' | 'list';

/** How a release's HotSpot reports classes that do not fit together, where 17's does otherwise. */
export interface LinkageDialect {
  missingField?(named: Klass, name: string, descriptor: string): string;
  notPermitted?(klass: Klass, sealed: Klass, rule: SealingRule): string;
  /** Says where the method is that an invokespecial may not reach. */
  readonly indirectInterface?: string;
  /** Whether an interface call fails as a virtual one does when there is no single default method. */
  readonly interfaceCallsFailAsVirtual?: boolean;
  /** Whether a loader that waits on itself in the middle of a load is asked for that class again. */
  readonly asksWaitingLoaderAgain?: boolean;
}

/** The part of a ClassLibrary that tells how its objects look. None of it runs Java. */
export interface JavaClasses {
  /** The newest major version of a class file that may be defined. */
  readonly newestClassVersion: number;
  /** Whether the boot loader's classes are spared verification and access checks. */
  readonly trustsBootClasses: boolean;
  /** A String's byte array, and log2 of the bytes in each of its characters. */
  readonly stringValue: FieldAccess;
  readonly stringCoder: FieldAccess;
  readonly throwableMessage: FieldAccess;
  readonly throwableCause: FieldAccess;
  /** By class name. */
  readonly specialClasses: ReadonlyMap<string, SpecialClass>;
  /** The descriptors of the annotations that `Method.hasVmAnnotation` looks for. */
  readonly vmAnnotations?: readonly string[];
  /** The descriptor of the annotation that keeps a field or a class on cache lines of its own. */
  readonly contendedAnnotation?: string;
  /** The signature polymorphic methods that are method kinds, by name. */
  readonly methodHandleLinkers?: ReadonlyMap<string, MethodKind>;
  /** A library with no class loaders has only the boot loader. */
  readonly loaders?: {
    traitsOf(universe: Universe, loader: Ref): LoaderTraits;
    readonly parent: JavaField;
    readonly unnamedModule: JavaField;
  };
  /** The linkage errors of its release. */
  readonly dialect?: LinkageDialect;
  /** The field of `java.lang.Class` in which the library looks for the domain, if it has one. */
  readonly protectionDomain?: FieldAccess;
  /** Sets the declared fields of a new class's `java.lang.Class`. */
  fillMirror?(klass: Klass): void;
  /** Whether a loader would pass a name in `java` to the boot loader, with no code of the program's to see it. */
  delegatesUnseen?(universe: Universe, loader: ClassLoaderData): boolean;
  /** Whether a class may use all others and their members. */
  isExemptFromAccessChecks?(klass: Klass): boolean;
}
