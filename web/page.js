// The controls, and the address. A link may come from anyone, so its words are only ever set as text.

import load, { PageScene } from './noisedrift.js';
import { Player } from './player.js';

/** The controls fade after the first of these, or after the second while they show a back end's time. */
const IDLE_MS = [6000, 20_000];
const TICK_MS = 500;
/** The address follows the time at every so many ticks: browsers limit how often it may change. */
const TICKS_PER_ADDRESS = 10;

/**
 * What a reload keeps, in the history's entry. The address holds only the resulting scene.
 * @typedef {{fragment: string, seconds: number, palette: string, hour?: number, backend: string, isPaused: boolean}} Choices
 */

const [notice, words, consent, controls, home, scenes, hour, time, palette, pause, fullscreen, copy, verdict] =
  'notice words consent controls home scenes hour time palette pause fullscreen copy verdict'.split(' ').map((id) => document.getElementById(id));
const backends = [...document.querySelectorAll('#backends button')];

await load().catch((error) => {
  words.textContent = !globalThis.WebAssembly || error instanceof WebAssembly.CompileError
    ? `This browser cannot run the page, which needs WebAssembly with SIMD: ${error.message}`
    : 'The page could not be downloaded. Check your connection, and reload it.';
  throw error;
});
const player = new Player(document.querySelector('canvas'));
/** @type {PageScene | undefined} The scene from the link or the clicked thumbnail. */
let chosen;
/** @type {PageScene | undefined} That scene with the chosen palette or hour. */
let styled;
/** @type {number | undefined} */
let chosenHour;
/** Whether a flat scene is playing in place of a flight. */
let isReplaced = false;
/** What was wrong with the last link, or what it waits for. */
let problem = '';
let lastUse = performance.now();

/**
 * @param {string} fragment
 * @param {number} seconds
 */
function open(fragment, seconds = 0) {
  chosen?.free();
  [chosen, problem] = [undefined, ''];
  try {
    chosen = new PageScene(fragment);
  } catch (error) {
    problem = `This link cannot be shown: ${error.message}`;
    chosen = new PageScene('');
  }
  player.seconds = seconds;
  consent.hidden = !chosen.has_own_look();
  if (!consent.hidden) problem = 'This link brings its own program for drawing the picture, which could make this page slow.';
  for (const button of scenes.children) button.setAttribute('aria-pressed', String(button.value === chosen.name()));
  play();
  scenes.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
}

/** @returns {boolean} Whether the scene is a flight, which cannot be drawn without WebGPU. */
function needsReplacing() {
  return Boolean(player.whyNoWebGpu) && chosen.is_flight();
}

function play() {
  styled?.free();
  if (palette.value) styled = chosen.with_palette(palette.value);
  else styled = chosenHour === undefined || chosen.hour() === undefined ? chosen.copy() : chosen.with_hour(chosenHour);
  isReplaced = needsReplacing();
  hour.disabled = isReplaced || styled.hour() === undefined;
  hour.value = String(styled.hour() ?? 0);
  time.textContent = hour.disabled ? 'fixed' : new Date(2001, 0, 1, 0, Math.round(60 * hour.value)).toLocaleTimeString([], { timeStyle: 'short' });
  player.play(consent.hidden ? (isReplaced ? new PageScene('') : styled.copy()) : undefined);
  updateControls();
}

/** Stores the scene in the address bar, unless that holds a link that is broken or waits for consent. */
function remember() {
  if (problem) return;
  const { seconds, backend, isPaused } = player;
  const fragment = PageScene.names().includes(chosen.name()) ? chosen.name() : chosen.fragment(0);
  /** @type {Choices} */
  const choices = { fragment, seconds, palette: palette.value, hour: chosenHour, backend, isPaused };
  history.replaceState(choices, '', `#${styled.fragment(seconds)}`);
}

/** The user's choice replaces a link that is broken, but not one that waits for consent. */
function dismissProblem() {
  if (consent.hidden) problem = '';
}

function openAddress() {
  /** @type {Choices | null} */
  const choices = history.state;
  [palette.value, chosenHour] = [choices?.palette ?? '', choices?.hour];
  if (choices) {
    player.use(choices.backend);
    player.pause(choices.isPaused);
  }
  open(choices?.fragment ?? location.hash.slice(1), choices?.seconds);
}

/**
 * @param {string} name
 * @returns {{button: HTMLButtonElement, isFlight: boolean}}
 */
function thumbnail(name) {
  const [button, picture, scene] = [document.createElement('button'), new Image(), new PageScene(name)];
  [picture.loading, picture.alt, picture.src] = ['lazy', '', `${name}.jpg`];
  [button.value, button.title] = [name, scene.description()];
  button.append(picture, name);
  button.onclick = () => {
    open(name);
    remember();
  };
  const isFlight = scene.is_flight();
  button.classList.toggle('flight', isFlight);
  scene.free();
  return { button, isFlight };
}

/**
 * @param {number} value
 * @returns {string}
 */
function rounded(value) {
  return value.toLocaleString('en', { maximumSignificantDigits: value < 100 ? 2 : 3 });
}

/**
 * @param {string} backend
 * @returns {string} The name on its button.
 */
function label(backend) {
  return backends.find((button) => button.value === backend).firstChild.textContent;
}

/**
 * @param {string[]} pair Two back ends.
 * @returns {string} Nothing until both have been timed.
 */
function speedRatio(...pair) {
  const [[faster, less], [slower, more]] = pair.map((name) => [label(name), player.time(name)]).sort(([, one], [, other]) => one - other);
  return less && more ? `${faster} is ${rounded(more / less)} times as fast as ${slower}. ` : '';
}

/** @returns {string} */
function comparison() {
  const ratios = speedRatio('wgpu', 'cpu') + speedRatio('cpu', 'reference');
  if (ratios) return `${ratios}The CPU uses one thread.`;
  const choices = player.whyNoWebGpu ? 'CPU and Basic CPU' : 'GPU, CPU and Basic CPU';
  return `Speed test: press ${choices} to time each on the same noise.`;
}

/**
 * @param {Element} element
 * @param {string} text A screen reader says it again whenever it is set.
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @returns {string} */
function statusMessage() {
  if (player.isOffline) return 'The code for the CPU could not be downloaded. Check your connection.';
  if (isReplaced) return `This scene needs WebGPU, so a simpler one is shown instead: ${player.whyNoWebGpu}.`;
  return player.whyNoWebGpu && `This picture is simplified, and the dimmed scenes are not available: ${player.whyNoWebGpu}.`;
}

function updateControls() {
  write(words, problem || statusMessage());
  notice.hidden = !words.textContent;
  write(pause, player.isPaused ? 'Play' : 'Pause');
  write(fullscreen, document.fullscreenElement ? 'Leave full screen' : 'Full screen');
  for (const button of backends) {
    const ms = player.time(button.value);
    button.setAttribute('aria-pressed', String(button.value === player.backend));
    button.disabled = button.value === 'wgpu' && Boolean(player.whyNoWebGpu);
    write(button.lastChild, button.value === 'auto' ? `${Math.round(100 * player.scale())}% sharp` : ms === undefined ? '' : `${rounded(ms)} ms`);
  }
  write(verdict, comparison());
  document.body.classList.toggle('plain', Boolean(player.whyNoWebGpu));
  document.body.dataset.frames = String(player.frames);
  // With no picture, the notice is all that there is to see.
  document.body.classList.toggle('idle', player.hasScene() && performance.now() - lastUse > IDLE_MS[Number(player.backend !== 'auto')]);
}

/** @param {Event} event */
function onUse({ type, target, pointerType }) {
  const isOnPicture = target === player.canvas;
  // A finger moves a little during a tap. If that showed the controls, the tap would hide them again or press one.
  if (isOnPicture && type === 'pointermove' && pointerType === 'touch') return;
  const hides = isOnPicture && type === 'click' && !document.body.classList.contains('idle');
  lastUse = hides ? -Infinity : performance.now();
  updateControls();
}

if (PageScene.home()) [home.hidden, home.href] = [false, PageScene.home()];
const thumbnails = PageScene.names().map(thumbnail);
const flights = thumbnails.filter(({ isFlight }) => isFlight);
scenes.append(...[...flights, ...thumbnails.filter(({ isFlight }) => !isFlight)].map(({ button }) => button));
palette.replaceChildren(new Option('Original', ''), ...PageScene.palettes().map((name) => new Option(name)));
palette.onchange = () => {
  dismissProblem();
  play();
  remember();
};
hour.oninput = () => {
  chosenHour = Number(hour.value);
  dismissProblem();
  play();
};
hour.onchange = remember;
consent.onclick = () => {
  [consent.hidden, problem] = [true, ''];
  play();
};
pause.onclick = () => {
  player.pause(!player.isPaused);
  remember();
};
fullscreen.hidden = !document.fullscreenEnabled;
fullscreen.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
copy.onclick = async () => {
  if (player.hasScene()) dismissProblem();
  remember();
  // Where there is no clipboard, the address bar has it.
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  write(copy, isCopied ? 'Copied' : 'Copy the address');
  setTimeout(() => write(copy, 'Copy link'), 2000);
};
for (const button of backends) {
  button.onclick = () => {
    player.use(button.value);
    remember();
  };
}
onhashchange = openAddress;
for (const kind of ['pointermove', 'click', 'keydown', 'wheel', 'input', 'fullscreenchange']) addEventListener(kind, onUse);
scenes.onscroll = onUse;
const reducedMotion = matchMedia('(prefers-reduced-motion)');
reducedMotion.onchange = () => player.pause(reducedMotion.matches);

controls.hidden = false;
player.pause(reducedMotion.matches);
openAddress();
let ticks = 0;
setInterval(() => {
  if (document.hidden) return;
  player.checkDevice();
  if (isReplaced !== needsReplacing()) play();
  updateControls();
  if (++ticks % TICKS_PER_ADDRESS === 0 && !player.isPaused) remember();
}, TICK_MS);
player.run((cause) => (problem = `This scene cannot be shown: ${cause}`));
