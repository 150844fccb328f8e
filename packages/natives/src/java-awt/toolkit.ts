import { javaLang, type NativeTable, natives, nothingToDo } from '@zerospot/runtime';

/** Plain values, which programs with no windows use too. They only initialise the toolkit's class. */
const VALUES = ['Toolkit', 'Color', 'Dimension', 'Insets', 'Rectangle'];
/** One of these is initialised before anything is drawn or shown. */
const GRAPHICS = [
  'AWTEvent',
  'Component',
  'Font',
  'image/BufferedImage',
  'image/ColorModel',
  'image/Raster',
  'image/SampleModel',
];

function noGraphics(): never {
  throw javaLang('UnsatisfiedLinkError', 'zerospot does not support AWT');
}

export const awtNatives: NativeTable[] = [
  ...VALUES.map((name) => natives(`java/awt/${name}`, { 'initIDs()V': nothingToDo })),
  ...GRAPHICS.map((name) => natives(`java/awt/${name}`, { 'initIDs()V': noGraphics })),
];
