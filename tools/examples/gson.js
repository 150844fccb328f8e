import { createVm } from 'zerospot';

const vm = await createVm({ classPath: '/usr/share/java/gson.jar' });
const gson = await vm.class('com.google.gson.Gson').new();
const map = new Map(Object.entries({ primes: [2, 3, 5], big: 2n ** 53n + 1n }));
console.log(await gson.toJson(map)); // {"primes":[2,3,5],"big":9007199254740993}
