import { ArchiveError } from './errors.js';

const SPACE = 0x20;
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

/** The contents of `META-INF/MANIFEST.MF`, by the JAR File Specification. */
export class Manifest {
  /** Sections by their `Name`, and undefined for the main one. Attribute names are in lower case. */
  readonly #sections = new Map<string | undefined, Map<string, string>>();

  /** @param name What errors call the manifest. */
  constructor(bytes: Uint8Array, name = 'manifest') {
    let section: Map<string, string> | undefined = new Map();
    this.#sections.set(undefined, section);

    for (const { text, number } of logicalLines(bytes)) {
      if (text === '') {
        section = undefined;
        continue;
      }
      const header = /^([\w-]+): (.*)$/s.exec(text);
      if (!header) throw new ArchiveError(name, `line ${number} is not of the form "Name: value"`);
      const key = header[1].toLowerCase();
      const value = header[2];
      if (section) {
        section.set(key, value);
      } else if (key === 'name') {
        section = this.#sections.get(value) ?? new Map();
        this.#sections.set(value, section);
      } else {
        throw new ArchiveError(name, `line ${number} follows a blank line, so it must be "Name: "`);
      }
    }
  }

  /** An attribute, in any letter case, of the main section or of the section for one entry. */
  get(attribute: string, section?: string): string | undefined {
    return this.#sections.get(section)?.get(attribute.toLowerCase());
  }
}

/** Joins continuation lines before decoding them, since a break may fall inside a character. */
function* logicalLines(bytes: Uint8Array): Generator<{ text: string; number: number }> {
  const decoder = new TextDecoder();
  const line = new Uint8Array(bytes.length);
  let length = 0;
  let number = 1;
  let firstNumber = 1;
  for (let position = 0; position < bytes.length;) {
    const byte = bytes[position++];
    if (byte !== LINE_FEED && byte !== CARRIAGE_RETURN) {
      line[length++] = byte;
      continue;
    }
    if (byte === CARRIAGE_RETURN && bytes[position] === LINE_FEED) position++;
    number++;
    if (length > 0 && bytes[position] === SPACE) {
      position++;
      continue;
    }
    yield { text: length > 0 ? decoder.decode(line.subarray(0, length)) : '', number: firstNumber };
    length = 0;
    firstNumber = number;
  }
  if (length > 0) yield { text: decoder.decode(line.subarray(0, length)), number: firstNumber };
}
