// Computes fields on the CPU, off the page's thread.

import load, { PageScene, Processor } from './noisedrift.js';

/** @typedef {{fragment: string, seconds: number, size: [number, number], isReference: boolean, isPlain: boolean}} Job */

const ready = load().then(() => new Processor(), () => undefined);
/** @type {{fragment: string, scene: PageScene} | undefined} */
let known;

/** @param {MessageEvent<Job>} event */
onmessage = async ({ data: { fragment, seconds, size, isReference, isPlain } }) => {
  try {
    const processor = await ready;
    if (!processor) return postMessage({ isMissing: true });
    if (known?.fragment !== fragment) {
      known?.scene.free();
      known = { fragment, scene: new PageScene(fragment) };
    }
    const ms = processor.compute(known.scene, seconds, ...size, isReference);
    const values = isPlain ? processor.plain() : processor.fields();
    postMessage({ ms, values }, [values.buffer]);
  } catch (error) {
    postMessage({ error: error.message });
  }
};
