import type { Report } from '../model.js';

/** One HTML page that shows a report and needs no other file. */
export async function renderReport(report: Report): Promise<string> {
  const { default: script } = await import('embedded:page/main.ts');
  const { default: style } = await import('embedded:page/style.css');
  // Every name reaches the page through this JSON alone, where it cannot end the element.
  const data = JSON.stringify(report).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>zerospot</title>
<style>${style}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script id="report" type="application/json">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}
