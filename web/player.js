// Keeps a scene moving on a canvas, by the chosen back end.

import { GpuTimer } from './gpu-timer.js';
import { DownloadError, WorkerClient } from './worker-client.js';
import { FlashCounter, PageGovernor, Screen } from './noisedrift.js';

/** @typedef {'auto' | 'wgpu' | 'cpu' | 'reference'} Backend */
/** @typedef {[number, number]} Size */
/** @typedef {import('./noisedrift.js').PageScene} PageScene */

const FPS = 60;
const MOST_PIXELS = 4e6;
/** The back ends are compared on pictures of one size, which the slowest can manage on a phone. */
const COMPARED_PIXELS = 2.5e5;
const TIMES_KEPT = 9;
/** A paused page draws on until a back end has been timed this often, or for this long. */
const FEWEST_TIMES = 5;
const ENOUGH_MS = 1000;
/** After that the GPU is timed only this often. */
const TIMING_INTERVAL_MS = 1000;
/** After so many faults, each soon after the last, the CPU carries on alone. */
const RETRIES = 3;
const RECOVERY_MS = 30_000;
/** The waits before WebGPU is asked again after a refusal, and the wait before a failed download is repeated. */
const REOPENING_MS = [1000, 3000, 10_000, 60_000];
const DOWNLOAD_RETRY_MS = 2000;

/**
 * A call that a lost device has broken off leaves its arguments borrowed, and those cannot be freed.
 * @param {PageScene | Screen | undefined} value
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
  whyNoWebGpu = '';
  /** Whether the CPU's code could not be downloaded when it was last needed. */
  isOffline = false;
  frames = 0;

  /** @type {PageScene | undefined} */
  #scene;
  #fragment = '';
  /** @type {Screen | undefined} */
  #screen;
  /** @type {GpuTimer | undefined} */
  #timer;
  #worker = new WorkerClient();
  #flashes = new FlashCounter();
  #governor = new PageGovernor(FPS);
  /** @type {Map<Backend, number[]>} */
  #times = new Map();
  #fieldsTimedAt = -Infinity;
  #faults = { count: 0, at: -Infinity };
  #refusals = 0;
  #mayReopen = false;
  #isStale = true;
  #wake = () => {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    addEventListener('resize', () => this.#refresh(true));
  }

  /** @param {PageScene | undefined} scene The player frees it. With none, the player draws nothing. */
  play(scene) {
    const earlier = this.#scene;
    [this.#scene, this.#fragment] = [scene, scene?.fragment(0) ?? ''];
    discard(earlier);
    this.#refresh(true);
  }

  /** @param {Backend} backend */
  use(backend) {
    [this.backend, this.isOffline] = [backend, false];
    this.#refresh(false);
  }

  /** @param {boolean} isPaused */
  pause(isPaused) {
    this.isPaused = isPaused;
    this.#refresh(false);
  }

  /** @returns {boolean} */
  hasScene() {
    return Boolean(this.#scene);
  }

  /** @returns {number} The share of the canvas's pixels, each way, that the governor allows. A still picture can take its time. */
  scale() {
    return this.isPaused ? 1 : this.#governor.scale();
  }

  /**
   * @param {Backend} backend
   * @returns {number | undefined} Its median milliseconds for a frame's fields.
   */
  time(backend) {
    const times = [...(this.#times.get(backend) ?? [])].sort((one, other) => one - other);
    return times[(times.length - 1) >> 1];
  }

  /** Call it now and then, so that a paused picture too is drawn again after its device is lost. */
  checkDevice() {
    if (this.#screen?.fault()) this.#refresh(false);
  }

  /** @param {(problem: string) => void} report */
  async run(report) {
    await this.#openScreen();
    let [last, due] = [performance.now(), 0];
    for (;;) {
      while (!this.#scene || (this.isPaused && !this.#isStale && !this.#needsTimes())) {
        await new Promise((resolve) => (this.#wake = resolve));
        last = performance.now();
      }
      if (this.#mayReopen) {
        [this.#mayReopen, this.whyNoWebGpu] = [false, ''];
        await this.#openScreen();
      }
      // A hidden page gets no animation frames, so the loop waits here.
      const asked = performance.now();
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      if (!this.#scene || (now < due && !this.#isStale)) continue;
      const period = 1000 / (this.backend === 'auto' ? this.#governor.fps() : FPS);
      due = Math.max(due + period, now + period / 2);
      this.seconds += this.isPaused ? 0 : (asked - last + Math.min(now - asked, 250)) / 1000;
      const isNew = this.#isStale || !this.isPaused;
      [last, this.#isStale] = [now, false];
      await this.#draw(isNew, report).catch((error) => (error instanceof DownloadError ? this.#goOffline() : this.#recover(error.message, report)));
    }
  }

  /** @param {boolean} isOtherWork */
  #refresh(isOtherWork) {
    if (isOtherWork) this.#times.clear();
    this.#worker.cancel();
    this.#isStale = true;
    this.#wake();
  }

  async #openScreen() {
    // A canvas keeps the kind of context that it was first asked for.
    const blank = /** @type {HTMLCanvasElement} */ (this.canvas.cloneNode());
    this.canvas.replaceWith(blank);
    [this.canvas, this.#isStale] = [blank, true];
    if (this.whyNoWebGpu) return;
    try {
      if (!navigator.gpu) throw new Error(isSecureContext ? 'this browser has no WebGPU' : 'WebGPU needs an https address');
      const screen = await Screen.open(blank);
      [this.#screen, this.#timer, this.#refusals] = [screen, await GpuTimer.open(screen), 0];
    } catch (error) {
      this.whyNoWebGpu = error.message;
      if (navigator.gpu) this.#askAgain();
      await this.#openScreen();
    }
  }

  /** A browser may refuse an adapter only for a while, as when its graphics are restarting. */
  #askAgain() {
    const ask = async () => {
      if (!(await navigator.gpu.requestAdapter().catch(() => null))) return this.#askAgain();
      this.#mayReopen = true;
      this.#refresh(true);
    };
    if (this.#refusals < REOPENING_MS.length) setTimeout(ask, REOPENING_MS[this.#refusals++]);
  }

  /** The GPU carries on if there is one. */
  async #goOffline() {
    [this.isOffline, this.#isStale] = [true, true];
    if (this.#screen) this.backend = 'auto';
    else await new Promise((resolve) => setTimeout(resolve, DOWNLOAD_RETRY_MS));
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
    [this.#screen, this.#timer] = [undefined, undefined];
    this.#times.delete('wgpu');
    const now = performance.now();
    this.#faults = { count: now - this.#faults.at < RECOVERY_MS ? this.#faults.count + 1 : 1, at: now };
    if (this.#faults.count > RETRIES) this.whyNoWebGpu = cause;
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

  /** @returns {Backend} The one that really computes the fields. */
  #running() {
    return this.backend === 'wgpu' && !this.#screen ? 'cpu' : this.backend;
  }

  /** @returns {boolean} */
  #needsTimes() {
    const [backend, times] = [this.#running(), this.#times.get(this.#running()) ?? []];
    if (backend === 'auto' || (backend === 'wgpu' && this.#timer.isUseless)) return false;
    return times.length < FEWEST_TIMES && times.reduce((sum, ms) => sum + ms, 0) < ENOUGH_MS;
  }

  /**
   * @param {boolean} isNew Otherwise the same picture is drawn again, only to time it.
   * @param {(problem: string) => void} report
   */
  async #draw(isNew, report) {
    const [backend, seconds] = [this.#running(), this.seconds];
    const [screen, timer, scene, started] = [this.#screen, this.#timer, this.#scene, performance.now()];
    if (screen?.fault()) throw new Error(screen.fault());
    const size = backend === 'auto' ? this.#size(screen ? MOST_PIXELS : COMPARED_PIXELS, this.scale()) : this.#size(COMPARED_PIXELS);
    const isGoverned = backend === 'auto' && !this.isPaused;
    const isTimed = isGoverned && timer?.beginFrame();
    let pixels;
    // While the first key frames are drawn, frames take longer than the governor should expect.
    let isTypical = true;
    if (screen && (backend === 'auto' || backend === 'wgpu')) {
      const governed = this.#governor.uses_keys(scene, ...size) && isGoverned ? 'keyframes' : 'auto';
      isTypical = screen.draw(scene, seconds, ...size, backend === 'wgpu' ? 'full' : governed);
    } else {
      const job = { fragment: this.#fragment, seconds, size, isReference: backend === 'reference', isPlain: !screen };
      const computed = await this.#worker.compute(job);
      if (!computed || scene !== this.#scene) return;
      this.isOffline = false;
      this.#record(backend, computed.ms);
      if (screen) screen.draw_from(scene, seconds, ...size, computed.values);
      else pixels = computed.values;
    }
    if (!(screen ? await this.#present(screen) : this.#putPixels(pixels, size))) {
      if (scene !== this.#scene) return;
      this.play(undefined);
      return report('it flashes more than three times a second');
    }
    if (isTimed) timer.endFrame((ms) => isTypical && this.#governor.observe(ms));
    if (isGoverned && !screen) this.#governor.observe(performance.now() - started);
    await timer?.limitFramesInFlight(this.isPaused ? 0 : 1000 / FPS);
    if (screen?.fault()) throw new Error(screen.fault());
    if (scene !== this.#scene) return;
    if (backend === 'wgpu' && (this.#needsTimes() || started - this.#fieldsTimedAt >= TIMING_INTERVAL_MS)) {
      this.#fieldsTimedAt = started;
      const ms = await timer.timeFields(scene, seconds, size);
      if (ms !== undefined && scene === this.#scene) this.#record('wgpu', ms);
    }
    this.frames += Number(isNew);
  }

  /**
   * @param {Screen} screen
   * @returns {Promise<boolean>} Whether the picture was shown. It is not if it would flash too often.
   */
  async #present(screen) {
    while (screen.awaits_probe() && !screen.fault()) await screen.done();
    screen.resize(...this.#size(MOST_PIXELS));
    return screen.present();
  }

  /**
   * @param {Uint8Array} pixels
   * @param {Size} size
   * @returns {boolean} Whether the picture was shown.
   */
  #putPixels(pixels, size) {
    if (!this.#flashes.admits(pixels, ...size)) return false;
    if (this.canvas.width !== size[0] || this.canvas.height !== size[1]) [this.canvas.width, this.canvas.height] = size;
    this.canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), ...size), 0, 0);
    return true;
  }

  /**
   * @param {Backend} backend
   * @param {number} ms
   */
  #record(backend, ms) {
    this.#times.set(backend, [...(this.#times.get(backend) ?? []), ms].slice(-TIMES_KEPT));
  }
}
