// Makes callbacks that hold several times JavaScript's heap in all, and next to nothing of Java's.
import { createVm } from 'zerospot';

const Optional = (await createVm()).class('java.util.Optional');
const present = await Optional.of(1);
let calls = 0;
for (let round = 0; round < 100; round++) {
  const ballast = new Array(500_000).fill(1);
  await present.ifPresent(() => (calls += ballast[round]));
}
console.log(String(calls));
