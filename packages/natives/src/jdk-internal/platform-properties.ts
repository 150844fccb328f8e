import { javaLang, natives, type Vm } from '@zerospot/runtime';
import { pathSeparatorOf, shownPath } from '../library/release.js';
import { Environment } from '../system/environment.js';

const RAW = 'jdk/internal/util/SystemProps$Raw';

/** By the names of the constants that give their indices, of which each release has some. */
function platformProperties(vm: Vm): Record<string, string | undefined> {
  const { host } = vm;
  const platform = host.platform();
  if (platform.workingDirectory === undefined) {
    throw javaLang('Error', 'Properties init: Could not determine current working directory.');
  }
  const environment = vm.attachment(Environment);
  const { display, format } = environment.locales;
  const ofTerminal = (stream: number): string | undefined =>
    host.files.isTerminal(stream) ? format.encoding : undefined;
  const folder = (path: string): string => environment.decode(shownPath(vm, path));
  return {
    display_language: display.language,
    display_country: display.country,
    display_script: display.script,
    display_variant: display.variant,
    format_language: format.language,
    format_country: format.country,
    format_script: format.script,
    format_variant: format.variant,
    file_encoding: format.encoding,
    sun_jnu_encoding: format.encoding,
    native_encoding: format.encoding,
    sun_stdout_encoding: ofTerminal(1),
    sun_stderr_encoding: ofTerminal(2),
    stdin_encoding: ofTerminal(0),
    stdout_encoding: ofTerminal(1),
    stderr_encoding: ofTerminal(2),
    file_separator: '/',
    line_separator: '\n',
    path_separator: pathSeparatorOf(vm),
    java_io_tmpdir: folder(platform.temporaryDirectory ?? '/tmp'),
    os_name: platform.osName,
    os_arch: platform.architecture,
    os_version: platform.osVersion,
    sun_arch_data_model: '64',
    sun_cpu_endian: 'little',
    sun_io_unicode_encoding: 'UnicodeLittle',
    user_dir: folder(platform.workingDirectory),
    user_home: folder(platform.userHome ?? '?'),
    user_name: environment.decode(platform.userName ?? '?'),
  };
}

export const platformPropertiesNatives = natives(RAW, {
  'platformProperties()[Ljava/lang/String;': ({ vm }) => {
    const raw = vm.dictionary.bootClass(RAW);
    const constant = (name: string): number | undefined =>
      raw.findField(name)?.get(raw.mirror) as number | undefined;
    const values = new Array<string | undefined>(constant('FIXED_LENGTH')!).fill(undefined);
    for (const [name, value] of Object.entries(platformProperties(vm))) {
      const index = constant(`_${name}_NDX`);
      if (index !== undefined) values[index] = value;
    }
    return vm.strings.createArray(values);
  },
});
