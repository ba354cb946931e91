// Keeps a scene moving on a canvas, by the chosen back end.

import { Helper } from './helper.js';
import { Pace, Screen } from './noisedrift.js';

/** @typedef {'auto' | 'wgpu' | 'cpu' | 'reference'} Backend */
/** @typedef {[number, number]} Size */
/** @typedef {import('./noisedrift.js').Show} Show */

const FPS = 60;
const MOST_PIXELS = 4e6;
/** The back ends are compared on pictures of one size, which the slowest can manage on a phone. */
const COMPARED_PIXELS = 2.5e5;
const TIMES_KEPT = 9;
/** The GPU is timed on enough frames to take this long, and this often. */
const REHEARSAL_MS = 40;
const REHEARSAL_GAP_MS = 1000;
const MOST_REHEARSED = 64;
/** After so many faults, each soon after the last, the CPU carries on alone. */
const RETRIES = 3;
const RECOVERY_MS = 30_000;

/**
 * A call that a lost device has broken off leaves its arguments borrowed, and those cannot be freed.
 * @param {Show | Screen | undefined} value
 */
function discard(value) {
  try {
    value?.free();
  } catch {}
}

export class Player {
  /** @type {Backend} */
  backend = 'auto';
  seconds = 0;
  isPaused = false;
  /** Why there is no WebGPU, if there is none. */
  whyPlain = '';
  frames = 0;

  /** @type {Show | undefined} */
  #show;
  #fragment = '';
  /** @type {Screen | undefined} */
  #screen;
  #helper = new Helper();
  #pace = new Pace(FPS);
  /** @type {Map<Backend, number[]>} */
  #times = new Map();
  #rehearsal = { count: 1, at: -Infinity };
  #faults = { count: 0, at: -Infinity };
  #isStale = true;
  #wake = () => {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    addEventListener('resize', () => this.#refresh(true));
  }

  /** @param {Show | undefined} show It owns that from now on. With none, it draws nothing. */
  play(show) {
    const earlier = this.#show;
    [this.#show, this.#fragment] = [show, show?.fragment(0) ?? ''];
    discard(earlier);
    this.#refresh(true);
  }

  /** @param {Backend} backend */
  use(backend) {
    this.backend = backend;
    this.#refresh(false);
  }

  /** @param {boolean} isPaused */
  pause(isPaused) {
    this.isPaused = isPaused;
    this.#refresh(false);
  }

  /** @returns {string} That of the picture on screen. */
  fragment() {
    return this.#show?.fragment(this.seconds) ?? '';
  }

  /** @returns {number} The share of the canvas's pixels, each way, that the governor allows. */
  scale() {
    return this.#pace.scale();
  }

  /**
   * @param {Backend} backend
   * @returns {number | undefined} Its median milliseconds for a frame's fields.
   */
  time(backend) {
    const times = [...(this.#times.get(backend) ?? [])].sort((one, other) => one - other);
    return times[(times.length - 1) >> 1];
  }

  /** @param {(problem: string) => void} report */
  async run(report) {
    await this.#openScreen();
    let [last, due] = [performance.now(), 0];
    for (;;) {
      while (!this.#show || (this.isPaused && !this.#isStale)) {
        await new Promise((resolve) => (this.#wake = resolve));
        last = performance.now();
      }
      // A hidden page gets no frames, and so rests here.
      const asked = performance.now();
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      if (!this.#show || (now < due && !this.#isStale)) continue;
      const period = 1000 / (this.backend === 'auto' ? this.#pace.fps() : FPS);
      due = Math.max(due + period, now + period / 2);
      this.seconds += this.isPaused ? 0 : (asked - last + Math.min(now - asked, 250)) / 1000;
      [last, this.#isStale] = [now, false];
      await this.#draw().catch((error) => this.#recover(error.message, report));
    }
  }

  /** @param {boolean} isOtherWork */
  #refresh(isOtherWork) {
    if (isOtherWork) this.#times.clear();
    this.#helper.cancel();
    this.#isStale = true;
    this.#wake();
  }

  async #openScreen() {
    // A canvas keeps the kind of context that it was first asked for.
    const blank = /** @type {HTMLCanvasElement} */ (this.canvas.cloneNode());
    this.canvas.replaceWith(blank);
    [this.canvas, this.#isStale] = [blank, true];
    if (this.whyPlain) return;
    try {
      if (!navigator.gpu) throw new Error(isSecureContext ? 'this browser has no WebGPU' : 'WebGPU needs an https address');
      this.#screen = await Screen.open(blank);
    } catch (error) {
      this.whyPlain = error.message;
      await this.#openScreen();
    }
  }

  /**
   * @param {string} cause
   * @param {(problem: string) => void} report
   */
  async #recover(cause, report) {
    if (!this.#screen) {
      this.play(undefined);
      return report(cause);
    }
    discard(this.#screen);
    this.#screen = undefined;
    const now = performance.now();
    this.#faults = { count: now - this.#faults.at < RECOVERY_MS ? this.#faults.count + 1 : 1, at: now };
    if (this.#faults.count > RETRIES) this.whyPlain = cause;
    // A browser gives no adapter while it restarts its graphics.
    else await new Promise((resolve) => setTimeout(resolve, 500 * this.#faults.count));
    await this.#openScreen();
  }

  /**
   * @param {number} most Pixels.
   * @param {number} scale
   * @returns {Size}
   */
  #size(most, scale = 1) {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.max(side, 1));
    const gain = scale * Math.min(devicePixelRatio, Math.sqrt(most / (width * height)), 4096 / Math.max(width, height));
    return [Math.max(Math.round(width * gain), 1), Math.max(Math.round(height * gain), 1)];
  }

  async #draw() {
    const { backend, seconds } = this;
    const [screen, show, started] = [this.#screen, this.#show, performance.now()];
    if (screen?.fault()) throw new Error(screen.fault());
    const size = backend === 'auto' ? this.#size(screen ? MOST_PIXELS : COMPARED_PIXELS, this.scale()) : this.#size(COMPARED_PIXELS);
    if (screen && (backend === 'auto' || backend === 'wgpu')) {
      screen.resize(...this.#size(MOST_PIXELS));
      screen.draw(show, seconds, ...size, backend === 'wgpu');
    } else {
      const job = { fragment: this.#fragment, seconds, size, isReference: backend === 'reference', isPlain: !screen };
      const computed = await this.#helper.compute(job);
      if (!computed || show !== this.#show) return;
      this.#record(backend, computed.ms);
      screen?.resize(...this.#size(MOST_PIXELS));
      screen ? screen.draw_from(show, seconds, ...size, computed.values) : this.#putPixels(computed.values, size);
    }
    await screen?.done();
    if (screen?.fault()) throw new Error(screen.fault());
    if (backend === 'auto') this.#pace.observe(performance.now() - started);
    if (backend === 'wgpu' && screen && show === this.#show) await this.#timeGpu(screen, size);
    this.frames += 1;
  }

  /**
   * @param {Uint8Array} pixels
   * @param {Size} size
   */
  #putPixels(pixels, size) {
    if (this.canvas.width !== size[0] || this.canvas.height !== size[1]) [this.canvas.width, this.canvas.height] = size;
    this.canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), ...size), 0, 0);
  }

  /**
   * @param {Screen} screen
   * @param {Size} size
   */
  async #timeGpu(screen, size) {
    const [show, started, { count, at }] = [this.#show, performance.now(), this.#rehearsal];
    if (this.#times.has('wgpu') && started - at < REHEARSAL_GAP_MS) return;
    screen.rehearse(show, this.seconds, ...size, count);
    await screen.done();
    const ms = performance.now() - started;
    const isEnough = ms >= REHEARSAL_MS || count === MOST_REHEARSED;
    if (isEnough && show === this.#show) this.#record('wgpu', ms / count);
    else this.#isStale = true;
    const wanted = Math.round((1.5 * count * REHEARSAL_MS) / Math.max(ms, 1));
    this.#rehearsal = { count: Math.min(Math.max(wanted, 1), MOST_REHEARSED), at: started };
  }

  /**
   * @param {Backend} backend
   * @param {number} ms
   */
  #record(backend, ms) {
    this.#times.set(backend, [...(this.#times.get(backend) ?? []), ms].slice(-TIMES_KEPT));
  }
}
