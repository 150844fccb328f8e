import type { Report } from '../src/model.js';
import { bytecodesSection } from './bytecodes.js';
import { histogramsSection, timeSection } from './charts.js';
import { element, withAttributes } from './dom.js';
import { stepperSection } from './stepper.js';
import { divergenceSection, summary } from './verdict.js';

const report: Report = JSON.parse(document.getElementById('report')!.textContent);
const { agreement, divergence, implementations } = report;
const profile = agreement?.profile;

const sections = [
  divergence && divergenceSection(report, divergence),
  profile && stepperSection(report, profile.window),
  agreement && profile && timeSection(report, agreement, profile),
  agreement && profile && histogramsSection(report, agreement, profile),
  implementations.length > 0 ? bytecodesSection(report) : undefined,
].filter((section) => section !== undefined);
const links = sections.map(({ id, firstChild }) =>
  withAttributes(element('a', '', firstChild!.textContent!), { href: `#${id}` }),
);

document.title = `${report.title} on two interpreters`;
document.body.append(
  element('nav', '', element('div', '', element('b', '', 'zerospot'), links)),
  element('main', '', summary(report), sections),
);
