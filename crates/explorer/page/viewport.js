// Pans and zooms a large element within a small one, by mouse, touch and keyboard.

const MIN_SCALE = 0.0005;
const MAX_SCALE = 3;
const ZOOM_STEP = 1.4;
const KEY_STEP = 80;
/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = 4;

class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** Below this scale only heights shrink, so that a tall world is not reduced to a thread. */
  leastAcross = 0;
  #isDue = false;

  /** `onMove` is called at most once a frame. `onClick` is given the element that was pressed. */
  constructor(frame, world, { onMove, onClick }) {
    Object.assign(this, { frame, world, onMove, onClick });
    frame.addEventListener("pointerdown", (event) => this.#press(event));
    frame.addEventListener("wheel", (event) => this.#roll(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.#type(event));
    new ResizeObserver(() => this.#moveTo(this.x, this.y)).observe(frame);
  }

  get across() {
    return Math.max(this.scale, this.leastAcross);
  }

  /** The part of the world that is in view. */
  get view() {
    const [left, top] = [-this.x / this.across, -this.y / this.scale];
    const [width, height] = [this.frame.clientWidth, this.frame.clientHeight];
    return { left, top, right: left + width / this.across, bottom: top + height / this.scale };
  }

  /** Shows a point of the world midway across, and a share of the way down. */
  lookAt(x, y, share, scale = this.scale) {
    this.scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale));
    const { clientWidth, clientHeight } = this.frame;
    this.#moveTo(clientWidth / 2 - x * this.across, clientHeight * share - y * this.scale);
  }

  fit({ left, top, right, bottom }) {
    const { clientWidth, clientHeight } = this.frame;
    const scale = 0.96 * Math.min(1, clientWidth / (right - left), clientHeight / (bottom - top));
    this.lookAt((left + right) / 2, (top + bottom) / 2, 0.5, scale);
  }

  /** Keeps one point of the frame still. */
  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const { across, scale } = this;
    this.scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale * factor));
    this.#moveTo(
      x - ((x - this.x) * this.across) / across,
      y - ((y - this.y) * this.scale) / scale,
    );
  }

  #moveTo(x, y) {
    [this.x, this.y] = [x, y];
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      const [left, top] = [this.x, this.y].map(Math.round);
      this.world.style.transform = `translate(${left}px, ${top}px) scale(${this.across}, ${this.scale})`;
      // The browser would thin the edges along with everything else.
      const pixel = 1 / Math.sqrt(this.across * this.scale);
      this.world.querySelector(".control").style.setProperty("--pixel", pixel);
      this.onMove();
    });
  }

  #isOverlay(event) {
    return event.target !== this.frame && !this.world.contains(event.target);
  }

  #press(down) {
    if (down.button !== 0 || this.#isOverlay(down)) return;
    const { frame, x, y } = this;
    const pressed = down.target;
    let isDrag = false;
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (move) => {
      const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
      isDrag ||= Math.hypot(dx, dy) > CLICK_SLOP;
      if (isDrag) this.#moveTo(x + dx, y + dy);
    };
    frame.onpointerup = () => isDrag || this.onClick(pressed);
    frame.onlostpointercapture = () => (frame.onpointermove = frame.onpointerup = null);
  }

  /** A pinch on a touchpad arrives as a roll with Ctrl held. */
  #roll(event) {
    if (this.#isOverlay(event)) return;
    event.preventDefault();
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.frame.getBoundingClientRect();
      const steps = Math.max(-1, Math.min(1, -deltaY / 40));
      this.zoom(ZOOM_STEP ** steps, event.clientX - left, event.clientY - top);
    } else if (event.shiftKey) {
      this.#moveTo(this.x - deltaX - deltaY, this.y);
    } else {
      this.#moveTo(this.x - deltaX, this.y - deltaY);
    }
  }

  #type(event) {
    const pan = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[
      event.key
    ];
    const steps = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(pan || steps)) return;
    event.preventDefault();
    if (pan) this.#moveTo(this.x + pan[0] * KEY_STEP, this.y + pan[1] * KEY_STEP);
    else this.zoom(ZOOM_STEP ** steps);
  }
}
