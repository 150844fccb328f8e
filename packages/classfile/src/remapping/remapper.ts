import { type ClassFile, parseClassFile, writeClassFile } from '../class-file.js';
import { type ClassSource, readClass } from '../class-source.js';
import { ConstantTag } from '../constants.js';
import { renameInAttributes } from './attributes.js';
import { dynamicName, renamedArgument } from './bootstraps.js';
import { renewDeserializer } from './lambda-deserializer.js';
import { Names } from './names.js';
import { PoolEdit } from './pool-edit.js';
import { checkKeys, type Renaming } from './renaming.js';

/** Renames classes, packages, modules and members wherever a class file names them. Strings stay. */
export class Remapper {
  private readonly sources: ClassSource[];
  private readonly classes = new Map<string, ClassFile | undefined>();

  /**
   * @param sources hold the classes under their old names. Renaming members needs them, to tell
   *   which member a reference means and which methods override it.
   */
  constructor(
    private readonly renaming: Renaming,
    ...sources: ClassSource[]
  ) {
    checkKeys(renaming);
    if ((renaming.fields ?? renaming.methods) !== undefined && sources.length === 0) {
      throw new TypeError('To rename fields or methods, a Remapper needs a source of classes');
    }
    this.sources = sources;
  }

  /** The new name of a class, for its file or for a resource that names it. */
  className(name: string): string {
    return new Names(this.renaming, () => undefined).class(name);
  }

  /**
   * A renamed copy of a class.
   * @throws RangeError if a new name is illegal, two members get the same one, or the pool is full.
   */
  remap(original: ClassFile): ClassFile {
    const file = parseClassFile(writeClassFile(original));
    const { pool } = file;
    const names = new Names(this.renaming, (name) =>
      name === original.name ? original : this.find(name),
    );
    const edit = new PoolEdit(pool);
    renameInPool(file, names, edit);
    renameInAttributes(file, names, edit);
    const rows = file.attribute('BootstrapMethods') ?? [];
    const texts = rows.map((row) => renamedArgument(file, row, names));
    edit.commit();

    rows.forEach(({ bootstrapArguments }, at) => {
      const text = texts[at];
      // An `ldc` may share the old string.
      if (text !== undefined && text !== pool.string(bootstrapArguments[1])) {
        bootstrapArguments[1] = pool.addString(text);
      }
    });
    renewDeserializer(original, file);
    checkDistinct(file);
    return file;
  }

  private find(name: string): ClassFile | undefined {
    if (!this.classes.has(name)) this.classes.set(name, readClass(this.sources, name));
    return this.classes.get(name);
  }
}

/** Code, stack maps, handlers, nests and the like hold only indices of these constants. */
function renameInPool(file: ClassFile, names: Names, edit: PoolEdit): void {
  const { pool } = file;
  for (let index = 1; index < pool.count; index++) {
    const tag = pool.tag(index);
    if (tag < ConstantTag.class || tag === ConstantTag.nameAndType) continue;
    const constant = edit.constant(index);
    switch (constant.tag) {
      case ConstantTag.string:
        edit.text(constant, 'stringIndex');
        break;
      case ConstantTag.class:
        edit.text(constant, 'nameIndex', names.class);
        break;
      case ConstantTag.package:
        edit.text(constant, 'nameIndex', names.package);
        break;
      case ConstantTag.module:
        edit.text(constant, 'nameIndex', names.module);
        break;
      case ConstantTag.methodType:
        edit.text(constant, 'descriptorIndex', names.descriptor);
        break;
      case ConstantTag.fieldref:
      case ConstantTag.methodref:
      case ConstantTag.interfaceMethodref: {
        const { className, name, descriptor } = pool.memberReference(index);
        const renamed = names.member(className, name, descriptor);
        edit.nameAndType(constant, 'nameAndTypeIndex', renamed, names.descriptor(descriptor));
        break;
      }
      case ConstantTag.dynamic:
      case ConstantTag.invokeDynamic: {
        const descriptor = names.descriptor(pool.dynamic(index).descriptor);
        edit.nameAndType(constant, 'nameAndTypeIndex', dynamicName(file, index, names), descriptor);
      }
    }
  }
}

function checkDistinct(file: ClassFile): void {
  const seen = new Set<string>();
  for (const { name, descriptor } of [...file.fields, ...file.methods]) {
    const key = `${name}${descriptor[0] === '(' ? '' : ':'}${descriptor}`;
    if (seen.has(key)) throw new RangeError(`${file.name} would have two members ${key}`);
    seen.add(key);
  }
}
