const LONGEST = 7;
/** How many candidates are taken before the runs are cut up afresh. */
const PER_ROUND = 10;
/** Templates that are large or trap anyway gain nothing by being fused. */
const UNFUSED =
  /^(resolve|return_to_runtime|return_unlocking|monitor.*|athrow|jsr|ret|invoke(dynamic|handle)|multianewarray)$/;

/** Cuts a run as the matcher does: the longest known sequence first. */
function cut(run, known) {
  const pieces = [];
  for (let start = 0; start < run.length;) {
    let end = Math.min(run.length, start + LONGEST);
    while (end > start + 1 && !known.has(run.slice(start, end).join(' '))) end--;
    pieces.push(run.slice(start, end));
    start = end;
  }
  return pieces;
}

/** The mean number of instructions for each dispatch. */
export function instructionsPerDispatch(runs, sequences) {
  const known = new Set(sequences);
  const total = (count) => runs.reduce((sum, { run, share }) => sum + share * count(run), 0);
  return total((run) => run.length) / total((run) => cut(run, known).length);
}

/** Each join of two neighbouring pieces, by what it would save. */
function candidates(workloads, known) {
  const savings = new Map();
  for (const runs of workloads) {
    const own = new Map();
    for (const { run, share } of runs) {
      const pieces = cut(run, known);
      for (let index = 1; index < pieces.length; index++) {
        const joined = [...pieces[index - 1], ...pieces[index]];
        if (joined.length > LONGEST || joined.some((name) => UNFUSED.test(name))) continue;
        own.set(joined.join(' '), (own.get(joined.join(' ')) ?? 0) + share);
      }
    }
    // The root favours what many programs use over one program's hot loop.
    for (const [key, share] of own) savings.set(key, (savings.get(key) ?? 0) + Math.sqrt(share));
  }
  return [...savings].sort(([, one], [, other]) => other - one).map(([key]) => key);
}

/** `count` sequences to add to the `given` ones, the most useful first. */
export function chooseSequences(workloads, given, count) {
  const known = new Set(given);
  for (let size = 0; size < known.size;) {
    size = known.size;
    for (const sequence of candidates(workloads, known).slice(0, PER_ROUND)) known.add(sequence);
    // A longer sequence may have made a shorter one idle.
    const pieces = workloads.flat().flatMap(({ run }) => cut(run, known));
    const used = new Set(pieces.map((piece) => piece.join(' ')));
    const chosen = [...known].slice(given.length).filter((sequence) => used.has(sequence));
    if (chosen.length >= count) return chosen.slice(0, count);
  }
  throw new RangeError(`the workloads have fewer than ${count} sequences`);
}
