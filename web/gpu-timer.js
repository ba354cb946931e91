// Times the GPU's work, by its own timestamps where the browser has them.
//
// Waiting for the work to end is a poor clock: Firefox looks for finished work only every 100 ms. So without
// timestamps, the time that a wait takes with no work is subtracted.

/** @typedef {import('./noisedrift.js').Screen} Screen */

/** Fields are timed in batches that take about this long. */
const BATCH_MS = 20;
const LARGEST_BATCH = 256;
/** After so many batches in a row with no usable time, no more are tried. */
const MOST_FAILURES = 8;
const FRAMES_IN_FLIGHT = 2;

export class GpuTimer {
  #screen;
  #emptyWaitMs;
  /** @type {Promise<void> | undefined} The reading of a frame's time, while that is under way. */
  #reading;
  #frameStart = 0;
  /** @type {Promise<void>[]} */
  #inFlight = [];
  #batch = 1;
  #failures = 0;

  /**
   * @param {Screen} screen
   * @returns {Promise<GpuTimer>}
   */
  static async open(screen) {
    const waits = [];
    for (let round = 0; round < 3; round++) {
      const started = performance.now();
      await screen.done();
      waits.push(performance.now() - started);
    }
    // The first wait includes the device's start, and begins at any point of the browser's interval.
    return new GpuTimer(screen, Math.min(...waits.slice(1)));
  }

  /**
   * @param {Screen} screen
   * @param {number} emptyWaitMs
   */
  constructor(screen, emptyWaitMs) {
    this.#screen = screen;
    this.#emptyWaitMs = emptyWaitMs;
  }

  /** @returns {boolean} Whether this browser cannot time the fields. */
  get isUseless() {
    return this.#failures >= MOST_FAILURES;
  }

  /** @returns {boolean} Whether the next frame is timed. If so, call `endFrame` once it is presented. */
  beginFrame() {
    if (this.#reading) return false;
    this.#screen.time_next_frame();
    this.#frameStart = performance.now();
    return true;
  }

  /** @param {(ms: number) => void} observe Called later, unless the device is lost. */
  endFrame(observe) {
    const forget = () => (this.#reading = undefined);
    this.#reading = this.#read(this.#frameStart).then((ms) => ms > 0 && observe(ms)).then(forget, forget);
  }

  /** @param {number} periodMs Between frames. With 0, it waits for all of them. */
  async limitFramesInFlight(periodMs) {
    this.#inFlight.push(this.#screen.done());
    // Frames that have ended without the browser having said so are not in flight.
    const most = periodMs ? FRAMES_IN_FLIGHT + Math.floor(this.#emptyWaitMs / periodMs) : 1;
    while (this.#inFlight.length >= most) await this.#inFlight.shift();
  }

  /**
   * @param {import('./noisedrift.js').PageScene} scene
   * @param {number} seconds
   * @param {[number, number]} size
   * @returns {Promise<number | undefined>} Milliseconds for one frame's fields, if this batch was long enough to tell.
   */
  async timeFields(scene, seconds, size) {
    // The timestamps are still in use, and a later frame will ask again.
    if (this.#reading || this.isUseless) return undefined;
    const [count, started] = [this.#batch, performance.now()];
    this.#screen.time_fields(scene, seconds, ...size, count);
    const ms = await this.#read(started);
    const uncertainMs = this.#screen.has_timer() ? 0 : 4 * this.#emptyWaitMs;
    const wantedMs = Math.max(BATCH_MS, 2 * uncertainMs);
    this.#batch = Math.min(Math.max(Math.round((count * wantedMs) / Math.max(ms, 0.1)), 1), 8 * count, LARGEST_BATCH);
    const isUsable = ms > uncertainMs && (ms >= BATCH_MS / 2 || count === LARGEST_BATCH);
    this.#failures = isUsable ? 0 : this.#failures + 1;
    return isUsable ? ms / count : undefined;
  }

  /**
   * @param {number} started When the work was submitted.
   * @returns {Promise<number>} The milliseconds that it took.
   */
  async #read(started) {
    for (;;) {
      await this.#screen.done();
      if (this.#screen.fault()) throw new Error(this.#screen.fault());
      if (!this.#screen.has_timer()) return Math.max(performance.now() - started - this.#emptyWaitMs, 0);
      const ms = this.#screen.read_timer();
      if (ms !== undefined) return ms;
    }
  }
}
