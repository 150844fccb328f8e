import { createVm } from 'zerospot';

const vm = await createVm({ classPath: '/usr/share/java/gson.jar' });
const gson = await vm.class('com.google.gson.Gson').new();
const map = await vm.class('java.util.LinkedHashMap').new();
await map.call('put', 'primes', [2, 3, 5]);
await map.call('put', 'big', 2n ** 53n + 1n);
console.log(await gson.call('toJson', map)); // {"primes":[2,3,5],"big":9007199254740993}
