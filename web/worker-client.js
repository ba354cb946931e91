// Sends jobs to the worker, and receives its results.

/** @typedef {{ms: number, values: Float32Array | Uint8Array}} Computed */

/** The worker or its code could not be fetched. Trying again later may work. */
export class DownloadError extends Error {}

export class WorkerClient {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((computed: undefined) => void) | undefined} */
  #abandon;

  /**
   * @param {import('./worker.js').Job} job
   * @returns {Promise<Computed | undefined>} Nothing if it was cancelled.
   */
  compute(job) {
    const worker = (this.#worker ??= new Worker('worker.js', { type: 'module' }));
    const answered = new Promise((resolve, reject) => {
      this.#abandon = resolve;
      worker.onerror = () => {
        worker.terminate();
        this.#worker = undefined;
        reject(new DownloadError());
      };
      worker.onmessage = ({ data }) => {
        if (data.isMissing) worker.onerror();
        else if (data.error) reject(new Error(data.error));
        else resolve(data);
      };
      worker.postMessage(job);
    });
    return answered.finally(() => (this.#abandon = undefined));
  }

  /** A frame of `reference` may take a minute, and ending the worker is the only way to stop it. */
  cancel() {
    if (!this.#abandon) return;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#abandon(undefined);
  }
}
