import { javaField, natives, type Vm } from '@zerospot/runtime';
import { Environment } from '../system/environment.js';

const RAW = 'jdk/internal/util/SystemProps$Raw';

/** By the names of the constants that give their indices, which differ from release to release. */
function platformProperties(vm: Vm): Record<string, string | undefined> {
  const { host } = vm;
  const platform = host.platform();
  const environment = vm.attachment(Environment);
  const { display, format } = environment.locales;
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
    sun_stdout_encoding: host.isTerminal(1) ? format.encoding : undefined,
    sun_stderr_encoding: host.isTerminal(2) ? format.encoding : undefined,
    file_separator: '/',
    line_separator: '\n',
    path_separator: ':',
    java_io_tmpdir: '/tmp',
    os_name: platform.osName,
    os_arch: platform.architecture,
    os_version: platform.osVersion,
    sun_arch_data_model: '64',
    sun_cpu_endian: 'little',
    sun_io_unicode_encoding: 'UnicodeLittle',
    user_dir: environment.decode(platform.workingDirectory),
    user_home: environment.decode(platform.userHome ?? '?'),
    user_name: environment.decode(platform.userName ?? '?'),
  };
}

export const platformPropertiesNatives = natives(RAW, {
  'platformProperties()[Ljava/lang/String;': ({ vm }) => {
    const constant = (name: string): number => javaField(RAW, name).getStatic(vm);
    const values = new Array<string | undefined>(constant('FIXED_LENGTH')).fill(undefined);
    for (const [name, value] of Object.entries(platformProperties(vm))) {
      values[constant(`_${name}_NDX`)] = value;
    }
    return vm.strings.createArray(values);
  },
});
