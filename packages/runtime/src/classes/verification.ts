// The verifier sees other classes only through its Hierarchy. So the same bytes and the same answers give
// the same verdict, and a class that has passed before needs only to have the questions put again.
import type { Address } from '@zerospot/arena';
import { type ClassInfo, verifyClass } from '@zerospot/verifier';
import type { Klass } from '../oops/klass.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Routine, Suspension } from '../utilities/routine.js';
import { resolveClass } from './class-loading.js';

/** Classes are numbered as they first come up. The one being verified is 0. */
type Exchange =
  | readonly [question: 'class', name: string, answer: string]
  | readonly [question: 'package', klass: number, answer: boolean]
  | readonly [question: 'member', klass: number, answer: number, name: string, descriptor: string];

/** The verifier's view of a Klass. */
interface View extends ClassInfo {
  readonly number: number;
}

/** The classes that have come up in one verification. */
class Inquiry {
  readonly classes: Klass[] = [];
  readonly numbers = new Map<Klass, number>();
  /** Those that were asked for by name. */
  readonly asked: Address[] = [];

  /** All that the verifier can tell of a class. Numbers keep apart those that share a name. */
  describe(klass: Klass): string {
    if (this.classes.length > 0) this.asked.push(klass.address);
    let text = '';
    let at: Klass | undefined = klass;
    for (; at && !this.numbers.has(at); at = at.superclass) {
      this.numbers.set(at, this.classes.push(at) - 1);
      text += `${at.name}${at.isInterface ? '[' : ';'}`;
    }
    return at ? text + this.numbers.get(at) : text;
  }
}

/** -1 if the class declares no such member. */
function memberFlags(klass: Klass, name: string, descriptor: string): number {
  const isMethod = descriptor[0] === '(';
  const member = isMethod ? klass.findMethod(name, descriptor) : klass.findField(name, descriptor);
  return member?.accessFlags ?? -1;
}

/** Whether every answer is as it was. It loads the classes that the verifier would, in its order. */
function* holdsStill(thread: JavaThread, klass: Klass, transcript: Exchange[]): Routine<boolean> {
  const inquiry = new Inquiry();
  const { classes } = inquiry;
  for (let index = 0; index < transcript.length; index++) {
    const exchange = transcript[index];
    let answer: Exchange[2];
    if (exchange[0] === 'package') answer = klass.isInPackageOf(classes[exchange[1]]);
    else if (exchange[0] === 'member')
      answer = memberFlags(classes[exchange[1]], exchange[3], exchange[4]);
    else {
      const found = index === 0 ? klass : klass.loader.find(exchange[1]);
      answer = inquiry.describe(found ?? (yield* resolveClass(thread, klass.loader, exchange[1])));
    }
    if (answer !== exchange[2]) return false;
  }
  klass.verifiedWith = inquiry.asked;
  return true;
}

/** Runs the verifier, and gives its questions with their answers. */
function* interrogate(thread: JavaThread, klass: Klass): Routine<Exchange[]> {
  const inquiry = new Inquiry();
  const transcript: Exchange[] = [];
  const views: View[] = [];

  const viewOf = (each: Klass): View => {
    const number = inquiry.numbers.get(each)!;
    return (views[number] ??= {
      number,
      name: each.name,
      isInterface: each.isInterface,
      superclass: each.superclass ? viewOf(each.superclass) : null,
      memberFlags(name, descriptor) {
        const flags = memberFlags(each, name, descriptor);
        transcript.push(['member', number, flags, name, descriptor]);
        return flags < 0 ? undefined : flags;
      },
    });
  };
  const introduce = (name: string, found: Klass): View => {
    transcript.push(['class', name, inquiry.describe(found)]);
    return viewOf(found);
  };
  yield* verifyClass<Suspension>(klass.file!, {
    current: introduce('', klass),
    *lookup(name) {
      return introduce(name, yield* resolveClass(thread, klass.loader, name));
    },
    isSamePackage(other) {
      const { number } = other as View;
      const isSame = klass.isInPackageOf(inquiry.classes[number]);
      transcript.push(['package', number, isSame]);
      return isSame;
    },
  });
  klass.verifiedWith = inquiry.asked;
  return transcript;
}

/** Whether a class's loader gives the very classes that it was verified with. */
function* hasSameClasses(thread: JavaThread, { loader, verifiedWith }: Klass): Routine<boolean> {
  for (let index = 0; index < verifiedWith!.length; index++) {
    const expected = thread.vm.klasses.at(verifiedWith![index]);
    const found =
      loader.find(expected.name) ?? (yield* resolveClass(thread, loader, expected.name));
    if (found !== expected) return false;
  }
  return true;
}

/**
 * Verifies a class (JVMS §4.10).
 * @throws VerificationError
 */
export function* verify(thread: JavaThread, klass: Klass): Routine {
  if (klass.verifiedWith && (yield* hasSameClasses(thread, klass))) return;
  const { checks } = klass;
  if (checks?.transcript && (yield* holdsStill(thread, klass, JSON.parse(checks.transcript))))
    return;
  const transcript = yield* interrogate(thread, klass);
  if (checks) checks.transcript = JSON.stringify(transcript);
}
