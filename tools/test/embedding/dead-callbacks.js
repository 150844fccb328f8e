// Makes callbacks that hold several times JavaScript's heap in all, and next to nothing of Java's.
import { createVm } from 'zerospot';

const vm = await createVm();
const present = await vm.class('java.util.Optional').of(1);
let calls = 0;
for (let round = 0; round < 60; round++) {
  const ballast = new Array(1_000_000).fill(1);
  const count = () => (calls += ballast[round]);
  // The second kind is dead in Java only once JavaScript has collected the reference to it.
  const consumer =
    round < 30 ? count : await vm.class('java.util.function.Consumer').implement(count);
  await present.ifPresent(consumer);
}

/** A list that holds a callback, whose closure holds the list. */
async function cycle(ballast) {
  const list = await vm.class('java.util.ArrayList').new();
  const size = async () => ballast.length + (await list.size());
  await list.add(await vm.class('java.util.function.IntSupplier').implement(size));
  return list;
}
for (let round = 0; round < 30; round++) await cycle(new Array(1_000_000).fill(1));
console.log(String(calls));
