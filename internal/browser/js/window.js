// The JavaScript half of window/canvas_js.go.

// The types of event, in the order of the constants in canvas_js.go. An event is its type and three numbers.
const [KEY, MOVE, WARP, MOVE_BY, WHEEL, FOCUS, TOUCH_START, TOUCH_MOVE, TOUCH_END, FULLSCREEN_EXIT, RESIZE, CLOSE] = Array(12).keys();
const mouseButtonCount = 5;
const gamepadButtonCount = 17;
/** A wheel's notch in each WheelEvent.deltaMode: pixels, lines and pages. */
const notchSizes = [100, 3, 1];
const focusOptions = { preventScroll: true, focusVisible: false };

/**
 * @typedef {object} WindowOptions
 * @property {number} width
 * @property {number} height
 * @property {boolean} fixedSize
 * @property {Record<string, number>} keys The window.Key of each KeyboardEvent.code.
 * @property {() => void} onFrame Resumes Go after requestFrame.
 */

/** A CanvasWindow queues the input and the size of a canvas for Go. */
class CanvasWindow {
	/** @type {number[]} */
	events = [];
	#listeners = new AbortController();
	#observer = new ResizeObserver(([entry]) => (this.#observed = entry));
	/** @type {ResizeObserverEntry | undefined} */
	#observed;
	/** @type {(() => void) | undefined} Set while Go waits for a frame. */
	#cancelFrame;
	#mouseButtons = 0;
	#isCaptured = false;
	#isFullscreenPending = false;

	/** @param {HTMLCanvasElement} canvas @param {WindowOptions} options @param {import("./sinew.js").Options} page */
	constructor(canvas, options, page) {
		this.canvas = canvas;
		this.options = options;
		this.page = page;
		// With size containment, the layout no longer depends on the drawing buffer, whose size depends on the layout.
		Object.assign(canvas.style, { contain: "size", touchAction: "none" });
		this.hasOwnAspectRatio = !getComputedStyle(canvas).aspectRatio.startsWith("auto");
		this.setSize(options.width, options.height);
		try {
			this.#observer.observe(canvas, { box: "device-pixel-content-box" });
		} catch {
			this.#observer.observe(canvas); // Safari has no such box.
		}
		this.#listenToKeyboard();
		this.#listenToPointer();
		this.#listen(document, "visibilitychange", () => this.#startFrame());
		this.#listen(document, "fullscreenchange", () => this.#isFullscreen() || this.#isFullscreenPending || this.#push(FULLSCREEN_EXIT));
		if (page.signal) this.#listen(page.signal, "abort", () => this.#startFrame());
		if (!canvas.hasAttribute("tabindex")) canvas.tabIndex = 0;
		if (document.activeElement === document.body) canvas.focus(focusOptions);
		this.#push(FOCUS, Number(document.hasFocus() && canvas.matches(":focus")));
		this.#pushState();
	}

	/** @type {(target: EventTarget, type: string, listener: (event: any) => unknown) => void} */
	#listen(target, type, listener) {
		target.addEventListener(type, listener, { signal: this.#listeners.signal, passive: false });
	}

	/** @param {number} type */
	#push(type, a = 0, b = 0, c = 0) {
		this.events.push(type, a, b, c);
	}

	#isLocked = () => /** @type {Document} */ (this.canvas.getRootNode()).pointerLockElement === this.canvas;
	#isFullscreen = () => this.canvas.matches(":fullscreen");

	#listenToKeyboard() {
		/** @param {KeyboardEvent} event */
		const onKey = (event) => {
			const key = this.options.keys[event.code];
			if (key === undefined) return;
			this.#push(KEY, key, Number(event.type === "keydown"));
			// macOS reports no release of a key while Command is down.
			if (event.type === "keyup" && event.key === "Meta") this.#push(FOCUS, 1);
			const isShortcut = event.ctrlKey || event.metaKey || (event.shiftKey && event.code === "Tab");
			if (event.code !== "F5" && event.code !== "F12" && (!isShortcut || this.#isLocked())) event.preventDefault();
			if (event.type === "keydown" && event.code !== "Escape") this.#applyModes();
		};
		this.#listen(this.canvas, "keydown", onKey);
		this.#listen(this.canvas, "keyup", onKey);
		this.#listen(this.canvas, "focus", () => this.#push(FOCUS, 1));
		this.#listen(this.canvas, "blur", () => this.#push(FOCUS, (this.#mouseButtons = 0)));
	}

	#listenToPointer() {
		for (const type of ["pointerenter", "pointerdown", "pointermove", "pointerup", "pointercancel"]) {
			this.#listen(this.canvas, type, (event) => this.#onPointer(event));
		}
		this.#listen(this.canvas, "contextmenu", (event) => event.preventDefault());
		// The middle button would start to scroll, and the back and forward buttons would leave the page.
		for (const type of ["mousedown", "mouseup"]) this.#listen(this.canvas, type, (event) => event.button > 0 && event.preventDefault());
		this.#listen(this.canvas, "wheel", (event) => {
			const notchSize = notchSizes[event.deltaMode];
			this.#push(WHEEL, -event.deltaX / notchSize, -event.deltaY / notchSize);
			event.preventDefault();
		});
	}

	/** @param {PointerEvent} event */
	#onPointer(event) {
		const { type, pointerId } = event;
		const [x, y] = [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
		if (type === "pointerdown") this.canvas.focus(focusOptions);
		if (event.pointerType === "touch") {
			if (type !== "pointerenter") this.#push(type === "pointerdown" ? TOUCH_START : type === "pointermove" ? TOUCH_MOVE : TOUCH_END, x, y, pointerId);
			if (type === "pointerup") this.#applyModes();
			return;
		}
		if (this.#isLocked()) this.#push(MOVE_BY, event.movementX * devicePixelRatio, event.movementY * devicePixelRatio);
		else if (type !== "pointercancel") this.#push(type === "pointerenter" || this.#isCaptured ? WARP : MOVE, x, y);
		// A second button arrives as a pointermove. A drag that began outside the canvas is not the game's.
		if (type === "pointerdown" || this.#mouseButtons !== 0) {
			for (let button = 0; button < mouseButtonCount; button++) {
				if ((event.buttons ^ this.#mouseButtons) & (1 << button)) this.#push(KEY, button, (event.buttons >> button) & 1);
			}
			this.#mouseButtons = event.buttons;
		}
		if (type === "pointerdown") {
			if (!this.#isLocked()) this.canvas.setPointerCapture(pointerId);
			this.#applyModes();
		}
	}

	/** Requests pointer lock and fullscreen. A browser grants them only after a gesture, so each gesture tries again. */
	#applyModes() {
		if (navigator.userActivation?.isActive === false) return;
		// Fullscreen consumes the gesture, so it comes second.
		if (this.#isCaptured && !this.#isLocked()) this.canvas.requestPointerLock?.()?.catch(() => {});
		if (this.#isFullscreenPending) {
			this.#isFullscreenPending = false;
			(this.canvas.requestFullscreen?.() ?? Promise.reject()).catch(() => this.#push(FULLSCREEN_EXIT));
		}
	}

	#pushState() {
		const box = this.#observed?.contentRect ?? { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
		const exact = this.#observed?.devicePixelContentBoxSize?.[0];
		/** The exact size is stale just after the ratio changes. @type {(points: number, pixels?: number) => number} */
		const toPixels = (points, pixels = NaN) => (Math.abs(pixels - points * devicePixelRatio) <= 1 ? pixels : Math.round(points * devicePixelRatio));
		if (document.hidden) this.#push(RESIZE, 0, 0, devicePixelRatio);
		else this.#push(RESIZE, toPixels(box.width, exact?.inlineSize), toPixels(box.height, exact?.blockSize), devicePixelRatio);
		if (this.page.signal?.aborted) this.#push(CLOSE);
	}

	#startFrame = () => {
		if (!this.#cancelFrame) return;
		this.#cancelFrame();
		this.#cancelFrame = undefined;
		this.#pushState();
		this.options.onFrame();
	};

	/** @param {boolean} vsync @param {number} timeout How many milliseconds to wait if the page is hidden. */
	requestFrame(vsync, timeout) {
		if (document.hidden) {
			const id = setTimeout(this.#startFrame, timeout); // A hidden page has no animation frames.
			this.#cancelFrame = () => clearTimeout(id);
		} else if (vsync || timeout > 0) {
			const id = requestAnimationFrame(this.#startFrame);
			this.#cancelFrame = () => cancelAnimationFrame(id);
		} else {
			this.#cancelFrame = () => {};
			void waitForTask().then(this.#startFrame);
		}
	}

	/** @param {string} title */
	setTitle(title) {
		this.page.onTitle?.(title);
	}

	/** Sets the natural size, which a width or height in the page's CSS overrides. @param {number} width @param {number} height */
	setSize(width, height) {
		const { style } = this.canvas;
		style.containIntrinsicSize = `${width}px ${height}px`;
		if (!this.hasOwnAspectRatio) style.aspectRatio = `${width} / ${height}`;
		if (this.options.fixedSize) Object.assign(style, { width: `${width}px`, height: `${height}px` });
	}

	/** @param {boolean} isOn */
	setFullscreen(isOn) {
		this.#isFullscreenPending = isOn;
		if (!isOn && this.#isFullscreen()) document.exitFullscreen().catch(() => {});
		this.#applyModes();
	}

	/** @param {boolean} isOn */
	setCaptured(isOn) {
		this.#isCaptured = isOn;
		if (!isOn && this.#isLocked()) document.exitPointerLock();
		this.#applyModes();
	}

	close() {
		this.setCaptured(false);
		this.setFullscreen(false);
		this.#cancelFrame?.();
		this.#cancelFrame = undefined;
		this.#listeners.abort();
		this.#observer.disconnect();
		if (!this.hasOwnAspectRatio) this.canvas.style.aspectRatio = "";
	}
}

/** Resolves after the browser has run its pending tasks, without the 4 ms that nested timers take. @returns {Promise<unknown>} */
export function waitForTask() {
	return new Promise((resolve) => {
		const { port1, port2 } = new MessageChannel();
		port1.addEventListener("message", () => resolve(port1.close()));
		port1.start();
		port2.postMessage(undefined);
	});
}

function getGamepads() {
	try {
		return navigator.getGamepads();
	} catch {
		return []; // An iframe may lack the permission.
	}
}

/**
 * Returns the imports that Go calls in every frame, and the methods that it calls through syscall/js.
 * @type {(memory: import("./sinew.js").Memory, page: import("./sinew.js").Options) => {imports: WebAssembly.ModuleImports, methods: object, close(): void}}
 */
export function createWindow(memory, page) {
	/** @type {CanvasWindow} */
	let current;
	/** @type {(Gamepad | null)[]} */
	let gamepads = [];
	return {
		imports: {
			/** @type {(vsync: number, timeout: number) => void} */
			requestFrame: (vsync, timeout) => current.requestFrame(vsync !== 0, timeout),
			/** Moves up to capacity events to address, and returns how many. @type {(address: number, capacity: number) => number} */
			takeEvents(address, capacity) {
				const values = current.events.splice(0, 4 * capacity);
				new Float64Array(memory.bytes.buffer, address, values.length).set(values);
				return values.length / 4;
			},
			/** Writes four axes and the values of the standard buttons, if the slot has a gamepad. @type {(slot: number, address: number) => number} */
			readGamepad(slot, address) {
				if (slot === 0) gamepads = getGamepads();
				const gamepad = gamepads[slot];
				if (!gamepad?.connected || gamepad.mapping !== "standard") return 0;
				const values = new Float32Array(memory.bytes.buffer, address, 4 + gamepadButtonCount);
				for (let i = 0; i < values.length; i++) values[i] = (i < 4 ? gamepad.axes[i] : gamepad.buttons[i - 4]?.value) ?? 0;
				return 1;
			},
		},
		methods: {
			/** @param {WindowOptions} options */
			open: (options) => (page.canvas ? (current = new CanvasWindow(page.canvas, options, page)) : null),
		},
		close: () => current?.close(),
	};
}
