// Remakes the picture in the README: `npm run screenshot [-- FILE]`.
import { withRecoverable } from '../../../shared/explain/advice/recoverable.ts';
import { renderPage } from '../../../shared/explain/page/page.ts';
import { plan } from '../../../shared/planning/plan.ts';
import { inputOf } from '../../support/planning.ts';
import { BROWSER, launch, NO_BROWSER } from './browser.ts';
import { sampleCluster } from './sample.ts';

if (!BROWSER) throw new Error(NO_BROWSER);
const input = inputOf(sampleCluster(), { 'scale-down-unneeded-time': '10m' });
const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1080, height: 800 } });
  await page.setContent(renderPage(withRecoverable(plan(input).plan, input), { cluster: 'shop' }));
  const { y } = await page.locator('#nodes').boundingBox();
  const clip = { x: 0, y: 0, width: 1080, height: y };
  await page.screenshot({ path: process.argv[2] ?? 'docs/images/plan.png', fullPage: true, clip });
} finally {
  await browser.close();
}
