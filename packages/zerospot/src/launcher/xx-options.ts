import { vmOptionError } from './errors.js';
import { type Flag, FLAG_TABLE, type Flags } from './flags.js';
import { HOTSPOT_FLAGS, UNSUPPORTED_SETTINGS } from './hotspot-flags.js';
import { parseSize } from './sizes.js';
import { closest } from './suggest.js';

type FlagType = Flag<unknown>['type'];

const ourFlags: Readonly<Record<string, Flag<unknown>>> = FLAG_TABLE;

/** Applies what follows `-XX:` to `flags`. Returns false if it is unknown or unsupported. */
export function applyFlag(flags: Flags, setting: string): boolean {
  const { sign, name, value } = splitSetting(setting);
  const ours = Object.hasOwn(ourFlags, name) ? ourFlags[name] : undefined;
  const type = ours?.type ?? hotSpotFlagType(name);
  if (type === undefined || isUnsupported(setting)) return false;

  const quoted = `VM option '${setting.slice(sign.length)}'`;
  if (type === 'boolean' && !sign) throw vmOptionError(`Missing +/- setting for ${quoted}`);
  if (type !== 'boolean' && sign) throw vmOptionError(`Unexpected +/- setting in ${quoted}`);
  const improper = (detail = ''): Error => vmOptionError(`${detail}Improperly specified ${quoted}`);
  if ((type === 'boolean') !== (value === undefined)) throw improper();

  if (!ours) {
    if (type === 'number' && !/^-?(0x[\da-f]+|\d+(\.\d+)?)[kmgt]?$/i.test(value!)) throw improper();
    return true;
  }

  const values: Record<string, unknown> = flags;
  if (type === 'boolean') {
    values[name] = sign === '+';
  } else if (type === 'string') {
    values[name] = value;
  } else if (name === 'ActiveProcessorCount' && (value === '-1' || value === '0')) {
    values[name] = undefined; // HotSpot's way to say "as many as there are".
  } else {
    const magnitude = parseSize(value!.replace(/^-/, ''));
    if (magnitude === undefined) throw improper();
    if (value!.startsWith('-') || magnitude > ours.maximum!) {
      throw improper(`${setting} is outside the allowed range [ 0 ... ${ours.maximum} ]\n`);
    }
    values[name] = magnitude;
  }
  return true;
}

/** The error for a setting that `applyFlag` does not take. */
export function unrecognizedFlag(setting: string): Error {
  if (isUnsupported(setting)) {
    return vmOptionError(`-XX:${setting} is not supported, and is no mere tuning. Leave it out.`);
  }
  const { sign, name } = splitSetting(setting);
  const hotSpotNames = Object.values(HOTSPOT_FLAGS).flatMap(namesOf);
  const meant = closest(name, [...Object.keys(ourFlags), ...hotSpotNames]);
  let message = `Unrecognized VM option '${setting.slice(sign.length)}'`;
  if (meant) {
    const type = ourFlags[meant]?.type ?? hotSpotFlagType(meant);
    message += `\nDid you mean '${type === 'boolean' ? `(+/-)${meant}` : `${meant}=<value>`}'?`;
  }
  return vmOptionError(message);
}

function isUnsupported(setting: string): boolean {
  return namesOf(UNSUPPORTED_SETTINGS).includes(setting.split(/[=:]/)[0]);
}

function splitSetting(setting: string): { sign: string; name: string; value?: string } {
  const [, sign, name, value] = /^([+-]?)([^=]*)(?:=(.*))?$/s.exec(setting)!;
  return { sign, name, value };
}

function hotSpotFlagType(name: string): FlagType | undefined {
  const types = Object.keys(HOTSPOT_FLAGS) as FlagType[];
  return types.find((type) => namesOf(HOTSPOT_FLAGS[type]).includes(name));
}

function namesOf(list: string): string[] {
  return list.trim().split(/\s+/);
}
