import { Application, Converter, ReflectionKind } from 'typedoc';

const importedAs = (folder) => (folder === 'zerospot' ? folder : `@zerospot/${folder}`);

/** Names each module as it is imported, and not by the path of its source. */
function moduleNames({ converter }) {
  converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    for (const module of project.getReflectionsByKind(ReflectionKind.Module)) {
      module.name = importedAs(module.name.replace('/src', ''));
    }
  });
}

/** TypeDoc's own check cannot ask this of an interface without asking it of each member too. */
function everyExportHasTsDoc(application) {
  application.on(Application.EVENT_VALIDATE_PROJECT, (project) => {
    for (const module of project.getReflectionsByKind(ReflectionKind.Module)) {
      for (const each of module.children ?? []) {
        if (each.isReference() || each.comment || each.signatures?.[0].comment) continue;
        application.logger.warn(`${each.name} of ${module.name} has no TSDoc`);
      }
    }
  });
}

export default {
  name: 'zerospot',
  entryPoints: ['../../packages/*/src/index.ts', '../../packages/*/src/constants.ts'],
  tsconfig: 'tsconfig.check.json',
  plugin: [moduleNames, everyExportHasTsDoc],
  out: '../../api',
  readme: 'none',
  disableSources: true,
  excludeInternal: true,
  excludeExternals: true,
  // `npm run typecheck` does that.
  skipErrorChecking: true,
  validation: { notExported: false },
};
