/**
 * Node's program exports its own zlib, OpenSSL, SQLite and more, and the dynamic linker would bind a
 * library to those in place of the ones that it was built with. RTLD_DEEPBIND prevents that, but also
 * hides what the program must provide, such as its copy of `std::cout`.
 *
 * So a library is opened through a *scope*: a tiny shared object that needs the library, and defines
 * the symbols that are to come before all others. The format is ELF-64, of the System V ABI.
 */

/** What a program may have moved or replaced, and every library must then find there. */
export const SHARED_SYMBOLS = `environ _environ __environ stdin stdout stderr optarg optind opterr optopt
  timezone __timezone tzname __tzname daylight __daylight _ZSt3cin _ZSt4cout _ZSt4cerr _ZSt4clog
  malloc calloc realloc free memalign posix_memalign aligned_alloc malloc_usable_size`;

const HEADER_BYTES = 64;
const SEGMENT_BYTES = 56;
const SYMBOL_BYTES = 24;
const enum Segment {
  load = 1,
  dynamic = 2,
  /** Without it, the linker would make every stack executable. */
  stack = 0x6474_e551,
}
const enum Tag {
  end = 0,
  needed = 1,
  hash = 4,
  strings = 5,
  symbols = 6,
  stringBytes = 10,
  symbolBytes = 11,
  ownName = 14,
}
const READ_WRITE = 6;
const GLOBAL = 0x10;
const ABSOLUTE = 0xfff1;

/** The bytes of an integer, and its value. */
type Item = readonly [1 | 2 | 4 | 8, number];

/**
 * The file of a scope.
 *
 * @param library A path or a name, in the system's bytes.
 * @param ownName The scope's `DT_SONAME`.
 * @param symbols The address of each.
 */
export function linkScope(
  library: string,
  ownName: string,
  symbols: ReadonlyMap<string, number>,
): Uint8Array {
  let strings = `\0${library}\0${ownName}\0`;
  const symbolItems: Item[] = [[8, 0], [8, 0], [8, 0]]; // prettier-ignore
  for (const [name, address] of symbols) {
    symbolItems.push([4, strings.length], [2, GLOBAL], [2, ABSOLUTE], [8, address], [8, 0]);
    strings += `${name}\0`;
  }
  // One bucket, whose chain leads from the last symbol down to the first.
  const count = symbols.size + 1;
  const chain = Array.from({ length: count }, (_, index) => Math.max(0, index - 1));
  const hash = [1, count, count - 1, ...chain];

  const dynamicAt = HEADER_BYTES + 3 * SEGMENT_BYTES;
  const symbolsAt = dynamicAt + 8 * 16;
  const hashAt = symbolsAt + count * SYMBOL_BYTES;
  const stringsAt = hashAt + 4 * hash.length;
  const size = stringsAt + strings.length;
  const all = (bytes: Item[0], ...values: number[]): Item[] => values.map((each) => [bytes, each]);
  const segment = (type: Segment, start: number, bytes: number, alignment: number): Item[] => [
    ...all(4, type, READ_WRITE),
    ...all(8, start, start, start, bytes, bytes, alignment),
  ];
  const items: Item[] = [
    // "\x7fELF", 64 bits, little-endian, version 1; then a shared object for x86-64.
    ...all(4, 0x464c_457f, 0x01_0102, 0, 0),
    ...all(2, 3, 62, 1, 0),
    ...all(8, 0, HEADER_BYTES, 0),
    ...all(2, 0, 0, HEADER_BYTES, SEGMENT_BYTES, 3, 0, 0, 0),
    ...segment(Segment.load, 0, size, 4096),
    ...segment(Segment.dynamic, dynamicAt, symbolsAt - dynamicAt, 8),
    ...segment(Segment.stack, 0, 0, 16),
    ...all(8, Tag.needed, 1, Tag.ownName, library.length + 2),
    ...all(8, Tag.hash, hashAt, Tag.symbols, symbolsAt, Tag.strings, stringsAt),
    ...all(8, Tag.stringBytes, strings.length, Tag.symbolBytes, SYMBOL_BYTES, Tag.end, 0),
    ...symbolItems,
    ...all(4, ...hash),
    ...Array.from(strings, (each): Item => [1, each.charCodeAt(0)]),
  ];
  return Uint8Array.from(
    items.flatMap(([bytes, value]) =>
      Array.from({ length: bytes }, (_, index) => Math.floor(value / 256 ** index) % 256),
    ),
  );
}
