import type { Ref } from '@zerospot/arena';
import type { ByteString, Vm } from '@zerospot/runtime';
import { fromByteString, toByteString } from './files.js';
import { findLocales, type Locales } from './locale.js';

const NOT_ASCII = /[\u0080-\u{10ffff}]/gu;
const LONE_SURROGATE = /\p{Surrogate}/gu;

export function encodeUtf8(text: string): ByteString {
  return toByteString(new TextEncoder().encode(text.replace(LONE_SURROGATE, '?')));
}

/** A VM's environment variables, and the locale and the encoding of names that follow from them. */
export class Environment {
  readonly variables = new Map<ByteString, ByteString>();
  readonly locales: Locales;

  constructor(private readonly vm: Vm) {
    const { host } = vm;
    for (const variable of host.environment()) {
      const split = variable.indexOf('=');
      if (split > 0) this.variables.set(variable.slice(0, split), variable.slice(split + 1));
    }
    this.locales = findLocales(host, (name) => this.variables.get(name));
  }

  /** In `sun.jnu.encoding`. A character that it lacks becomes a question mark. */
  encode(text: string): ByteString {
    if (text.search(NOT_ASCII) < 0) return text;
    const { encoding } = this.locales.format;
    if (encoding === 'UTF-8') return encodeUtf8(text);
    const { locales } = this.vm.host;
    return text.replace(
      NOT_ASCII,
      (each) => locales.convert(encodeUtf8(each), 'UTF-8', encoding) ?? '?',
    );
  }

  decode(bytes: ByteString): string {
    if (bytes.search(NOT_ASCII) < 0) return bytes;
    const { encoding } = this.locales.format;
    const utf8 =
      encoding === 'UTF-8' ? bytes : this.vm.host.locales.convert(bytes, encoding, 'UTF-8');
    if (utf8 === undefined) return bytes.replace(NOT_ASCII, '\ufffd');
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(fromByteString(utf8));
  }
}

/** A Java String as the operating system is to see it. */
export function platformBytes(vm: Vm, string: Ref): ByteString {
  return vm.attachment(Environment).encode(vm.strings.read(string));
}

/** A Java String from the operating system's bytes. */
export function platformString(vm: Vm, bytes: ByteString): Ref {
  return vm.strings.create(vm.attachment(Environment).decode(bytes));
}

export function newBytes(vm: Vm, bytes: ByteString): Ref {
  return vm.objects.newByteArray(fromByteString(bytes));
}
