import { parseClassFile } from '@zerospot/classfile';
import { askVerifier, refusals } from './verdicts.js';

/**
 * Holds the verifier against a JVM's answers for `{ label, bytes }` candidates. Returns a count of
 * the JVM's verdicts, and a line for each disagreement.
 */
export function compare(image, library, candidates, answers) {
  const counts = {};
  const disagreements = [];
  candidates.forEach(({ label, bytes }, index) => {
    const theirs = answers[index];
    const ours = askVerifier(image, library, bytes);
    counts[theirs.verdict] = (counts[theirs.verdict] ?? 0) + 1;
    const fault = faultOf(ours, theirs, bytes, library);
    const show = ({ verdict, message, loads }) => `${verdict} ${message} [${loads.join(' ')}]`;
    if (fault) {
      disagreements.push(
        `${fault}: ${label}\n  JVM:      ${show(theirs)}\n  verifier: ${show(ours)}`,
      );
    }
  });
  return { counts, disagreements };
}

function faultOf(ours, theirs, bytes, library) {
  if (refusals.includes(theirs.verdict)) {
    return ours.verdict === 'ok' ? 'wrongly accepted' : undefined;
  }
  if (theirs.verdict !== 'ok') return undefined;
  if (ours.verdict !== 'ok') return 'wrongly refused';
  return loadsAgree(ours, theirs, parseClassFile(bytes), library) ? undefined : 'other loads';
}

/**
 * Whether both load the same classes. The order is not compared, since HotSpot takes a class's
 * methods in the order of their names' addresses.
 */
function loadsAgree(ours, theirs, file, library) {
  // The JVM also verifies the supertypes, and its type inference is not followed so closely.
  if (file.majorVersion <= 50 || supertypesOf(file).some((name) => library.has(name))) return true;
  const [mine, its] = [ours, theirs].map(({ loads }) => loads.map(internal));

  // A loader is not asked for a class that it has already found as another's supertype.
  const known = new Set([file.name, ...supertypesOf(file), ...its]);
  for (const name of known) {
    if (!library.has(name)) continue;
    for (const supertype of supertypesOf(parseClassFile(library.get(name)))) known.add(supertype);
  }
  // After linking, reflection loads the types that constructors or fields name.
  const reflected = [...file.fields, ...file.methods.filter(({ name }) => name === '<init>')]
    .flatMap((member) => [
      member.descriptor,
      ...(member.attribute('Exceptions') ?? []).map((index) => file.pool.className(index)),
    ])
    .join();
  return (
    mine.every((name) => known.has(name)) &&
    its.every((name) => mine.includes(name) || reflected.includes(name))
  );
}

const internal = (name) => name.replaceAll('.', '/');
const supertypesOf = (file) => [file.superName, ...file.interfaceNames];
