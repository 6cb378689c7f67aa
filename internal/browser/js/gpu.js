// The JavaScript half of gpu/internal/webgpu.
import { bufferCopy, descriptors, extent, getFormatValue, surfaceConfiguration, textureCopy } from "./descriptors.js";
import { ObjectTable } from "./objects.js";

/**
 * @typedef {{type: "error" | "memory" | "lost", message: string}} Failure
 *
 * @typedef {object} Device
 * @property {GPUDevice} device
 * @property {Failure} [failure] The first since Go last took one, or the loss of the device.
 * @property {Map<number, Promise<unknown>>} submissions The unfinished ones, by index.
 * @property {Map<Promise<unknown>, number>} mappings The pending ones, with the latest submission when each began.
 * @property {number} submissionCount
 *
 * @typedef {object} Surface
 * @property {GPUCanvasContext} context
 * @property {GPUTexture} [texture] What frames are drawn to. The canvas's own expires whenever Go blocks.
 *
 * @typedef {(target: any, a: number, b: number, c: number, d: number, e: number) => void} Command
 */

const features = /** @type {const} */ (["timestamp-query", "texture-compression-bc", "texture-compression-etc2", "texture-compression-astc"]);

// naga does not check the uniformity of derivatives, so a shader that compiles on the desktop must not fail for it here.
const shaderPrefix = "diagnostic(off, derivative_uniformity);";

/** @type {(error: any) => Failure} */
const describeError = (error) => ({ type: error instanceof GPUOutOfMemoryError ? "memory" : "error", message: error.message });

/** Returns the adapter, or throws an error whose message is meant for the player. @param {GPURequestAdapterOptions} [options] */
export async function requestAdapter(options) {
	if (!isSecureContext) throw new Error("WebGPU needs a page from https:// or localhost.");
	if (!navigator.gpu) throw new Error("This browser has no WebGPU. Use a current Chrome, Edge, Firefox or Safari.");
	const adapter = await navigator.gpu.requestAdapter(options);
	if (!adapter) throw new Error("This browser has no WebGPU adapter. Turn on its hardware acceleration, or update the graphics driver.");
	return adapter;
}

/**
 * Resolves to the module, or rejects with an error that has the compiler's line and column.
 * @type {(device: GPUDevice, descriptor: {label: string, source: {code: string}}) => Promise<GPUShaderModule>}
 */
async function compileShader(device, { label, source: { code } }) {
	const prefix = code.includes("derivative_uniformity") ? "" : shaderPrefix;
	device.pushErrorScope("validation");
	const module = device.createShaderModule({ label, code: prefix + code });
	const error = await device.popErrorScope();
	if (!error) return module;
	const cause = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
	const { lineNum: line = 0, linePos = 0, message = error.message } = cause ?? {};
	throw Object.assign(new Error(message), { line, column: line === 1 ? linePos - prefix.length : linePos, report: error.message });
}

/**
 * Returns the imports that Go calls in every frame, and the methods that it calls through syscall/js.
 * @type {(memory: import("./sinew.js").Memory, canvas?: HTMLCanvasElement) => {imports: WebAssembly.ModuleImports, methods: object, close(): void}}
 */
export function createGPU(memory, canvas) {
	const table = new ObjectTable();
	const { objects } = table;
	const reader = { memory, getObject: (/** @type {number} */ handle) => objects[handle] };
	/** @type {Set<GPUDevice>} */
	const devices = new Set();
	/** @type {string[]} */
	let kinds = [];
	/** @type {Command[]} */
	let commands = [];
	let lastException = "";

	/** @type {(method: string, source: typeof extent, destination: typeof extent) => Command} */
	const defineCopy = (method, source, destination) => (encoder, from, to, size) =>
		encoder[method](source.read(reader, from), destination.read(reader, to), extent.read(reader, size));
	/** @type {Command} */
	const setBindGroup = (pass, index, group, address, count) =>
		count ? pass.setBindGroup(index, objects[group], new Uint32Array(memory.bytes.buffer, address, count)) : pass.setBindGroup(index, objects[group]);

	/** @type {Record<string, Command>} By their names in driver.Commands. */
	const commandsByName = {
		CommandEncoderClearBuffer: (encoder, buffer, offset, size) => encoder.clearBuffer(objects[buffer], offset, size),
		CommandEncoderCopyBufferToBuffer: (encoder, from, fromOffset, to, toOffset, size) =>
			encoder.copyBufferToBuffer(objects[from], fromOffset, objects[to], toOffset, size),
		CommandEncoderCopyBufferToTexture: defineCopy("copyBufferToTexture", bufferCopy, textureCopy),
		CommandEncoderCopyTextureToBuffer: defineCopy("copyTextureToBuffer", textureCopy, bufferCopy),
		CommandEncoderCopyTextureToTexture: defineCopy("copyTextureToTexture", textureCopy, textureCopy),
		CommandEncoderResolveQuerySet: (encoder, set, first, count, buffer, offset) => encoder.resolveQuerySet(objects[set], first, count, objects[buffer], offset),
		RenderPassEncoderSetPipeline: (pass, pipeline) => pass.setPipeline(objects[pipeline]),
		RenderPassEncoderSetBindGroup: setBindGroup,
		RenderPassEncoderSetVertexBuffer: (pass, slot, buffer, offset) => pass.setVertexBuffer(slot, objects[buffer], offset),
		RenderPassEncoderSetIndexBuffer: (pass, buffer, format, offset) => pass.setIndexBuffer(objects[buffer], format === 1 ? "uint16" : "uint32", offset),
		RenderPassEncoderSetScissorRect: (pass, x, y, width, height) => pass.setScissorRect(x, y, width, height),
		RenderPassEncoderDraw: (pass, count, instances, first, firstInstance) => pass.draw(count, instances, first, firstInstance),
		RenderPassEncoderDrawIndexed: (pass, count, instances, first, base, firstInstance) => pass.drawIndexed(count, instances, first, base, firstInstance),
		RenderPassEncoderDrawIndirect: (pass, buffer, offset) => pass.drawIndirect(objects[buffer], offset),
		RenderPassEncoderDrawIndexedIndirect: (pass, buffer, offset) => pass.drawIndexedIndirect(objects[buffer], offset),
		RenderPassEncoderEnd: (pass) => pass.end(),
		ComputePassEncoderSetPipeline: (pass, pipeline) => pass.setPipeline(objects[pipeline]),
		ComputePassEncoderSetBindGroup: setBindGroup,
		ComputePassEncoderDispatchWorkgroups: (pass, x, y, z) => pass.dispatchWorkgroups(x, y, z),
		ComputePassEncoderDispatchWorkgroupsIndirect: (pass, buffer, offset) => pass.dispatchWorkgroupsIndirect(objects[buffer], offset),
		ComputePassEncoderEnd: (pass) => pass.end(),
	};

	/** @type {Record<string, (parent: any, descriptor: any) => object>} The kinds whose constructor is not the device's create<Kind>. */
	const constructors = {
		RenderPassEncoder: (encoder, descriptor) => encoder.beginRenderPass(descriptor),
		ComputePassEncoder: (encoder, descriptor) => encoder.beginComputePass(descriptor),
		CommandBuffer: (encoder) => encoder.finish(),
		TextureView: (texture, descriptor) => texture.createView(descriptor),
		// Go has its own copy of a buffer that it maps for writing, and uploads that with writeBuffer.
		Buffer: (device, { label, size, usage }) =>
			device.createBuffer({ label, size, usage: usage & GPUBufferUsage.MAP_WRITE ? (usage & ~GPUBufferUsage.MAP_WRITE) | GPUBufferUsage.COPY_DST : usage }),
		Surface() {
			const context = canvas?.getContext("webgpu");
			if (!context) throw new Error("the canvas already has a context of another type");
			return {
				context,
				/** @this {Surface} */
				destroy() {
					table.release(this.texture);
				},
			};
		},
	};

	/** @type {Record<string, (...args: number[]) => number | void>} Each returns a result that is not negative, or none. */
	const functions = {
		create(owner, kind, parentHandle, address) {
			const [name, parent] = [kinds[kind], parentHandle ? objects[parentHandle] : objects[owner].device];
			/** @type {object[]} */
			const dependencies = name === "TextureView" ? [parent] : [];
			/** @type {(handle: number) => any} */
			const getDependency = (handle) => dependencies[dependencies.push(objects[handle]) - 1];
			const descriptor = descriptors[name].read(name === "BindGroup" ? { memory, getObject: getDependency } : reader, address);
			return table.add(constructors[name]?.(parent, descriptor) ?? parent[`create${name}`](descriptor), dependencies);
		},
		release: (handle) => table.remove(handle),
		record: (command, target, a, b, c, d, e) => commands[command](objects[target], a, b, c, d, e),
		setViewport: (pass, x, y, width, height, minDepth, maxDepth) => objects[pass].setViewport(x, y, width, height, minDepth, maxDepth),
		writeBuffer: (owner, buffer, offset, address, size) => objects[owner].device.queue.writeBuffer(objects[buffer], offset, memory.getBytes(address, size)),
		writeTexture: (owner, destination, address, size, layout, region) =>
			objects[owner].device.queue.writeTexture(
				textureCopy.read(reader, destination), memory.getBytes(address, size), bufferCopy.read(reader, layout), extent.read(reader, region),
			),
		submit(owner, commandBuffer) {
			/** @type {Device} */
			const state = objects[owner];
			const index = ++state.submissionCount;
			const finish = () => state.submissions.delete(index);
			state.device.queue.submit([objects[commandBuffer]]);
			state.submissions.set(index, state.device.queue.onSubmittedWorkDone().then(finish, finish));
			return state.submissions.size;
		},
		hasFailure: (owner) => Number(objects[owner].failure !== undefined),
		startMap(owner, buffer) {
			/** @type {Device} */
			const state = objects[owner];
			const finish = () => state.mappings.delete(mapping);
			/** @type {Promise<unknown>} */
			const mapping = objects[buffer].mapAsync(GPUMapMode.READ).then(finish, finish);
			state.mappings.set(mapping, state.submissionCount);
		},
		getMapState: (buffer) => ["unmapped", "mapped", "pending"].indexOf(objects[buffer].mapState),
		readMapped: (buffer, address) => memory.bytes.set(new Uint8Array(objects[buffer].getMappedRange()), address),
		unmap: (buffer) => objects[buffer].unmap(),
		getCanvasFormat: () => getFormatValue(navigator.gpu.getPreferredCanvasFormat()),
		configureSurface(owner, handle, address) {
			/** @type {[Device, Surface]} */
			const [{ device }, surface] = [objects[owner], objects[handle]];
			const { format, usage, width, height } = surfaceConfiguration.read(reader, address);
			surface.context.configure({ device, format, usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_DST });
			table.release(surface.texture);
			surface.texture = device.createTexture({ label: "frame", format, size: [width, height], usage: usage | GPUTextureUsage.COPY_SRC });
			table.retain(surface.texture);
		},
		acquireTexture: (surface) => table.add(objects[surface].texture),
		present(owner, surface, frame) {
			/** @type {[Device, Surface, GPUTexture]} */
			const [{ device }, { context }, texture] = [objects[owner], objects[surface], objects[frame]];
			const { width, height } = texture;
			// Resizing clears the canvas, so it is done only when there is a frame to show.
			if (context.canvas.width !== width || context.canvas.height !== height) Object.assign(context.canvas, { width, height });
			const encoder = device.createCommandEncoder({ label: "present" });
			encoder.copyTextureToTexture({ texture }, { texture: context.getCurrentTexture() }, [width, height]);
			device.queue.submit([encoder.finish()]);
		},
	};

	/** An exception must not unwind Go's stack, so it becomes the result -1. @type {(call: typeof functions.create) => typeof functions.create} */
	const catchExceptions = (call) => (a, b, c, d, e, f, g) => {
		try {
			return call(a, b, c, d, e, f, g) ?? 0;
		} catch (error) {
			lastException = String(error);
			return -1;
		}
	};

	const methods = {
		/** @param {GPURequestAdapterOptions & {defaultLimits: boolean, limitNames: (keyof GPUSupportedLimits)[], kinds: string[], commands: string[]}} options */
		async open(options) {
			[kinds, commands] = [options.kinds, options.commands.map((name) => commandsByName[name])];
			const adapter = await requestAdapter(options);
			const device = await adapter.requestDevice({
				requiredFeatures: features.filter((name) => adapter.features.has(name)),
				requiredLimits: options.defaultLimits ? {} : Object.fromEntries(options.limitNames.map((name) => [name, Number(adapter.limits[name])])),
			});
			/** @type {Device} */
			const state = { device, submissions: new Map(), mappings: new Map(), submissionCount: 0 };
			device.addEventListener("uncapturederror", ({ error }) => (state.failure ??= describeError(error)));
			void device.lost.then(({ message }) => (state.failure = { type: "lost", message }));
			devices.add(device);
			return { handle: table.add(state), info: adapter.info, limits: device.limits, features: device.features };
		},
		/** @type {(owner: number, kind: number, addresses: number[]) => Promise<number[]>} */
		async compile(owner, kind, addresses) {
			const [{ device }, name] = [objects[owner], kinds[kind]];
			const compiled = await Promise.all(
				addresses.map((address) => {
					const descriptor = descriptors[name].read(reader, address);
					return name === "ShaderModule" ? compileShader(device, descriptor) : device[`create${name}Async`](descriptor);
				}),
			);
			return compiled.map((object) => table.add(object));
		},
		/** Resolves after a submission, or with 0 all work, and the mappings that began before the next. @type {(owner: number, index: number) => Promise<unknown>} */
		wait(owner, index) {
			/** @type {Device} */
			const { device, submissions, mappings } = objects[owner];
			const pending = [...mappings].filter(([, start]) => index === 0 || start <= index).map(([mapping]) => mapping);
			return Promise.allSettled([index ? submissions.get(index) : device.queue.onSubmittedWorkDone(), ...pending]);
		},
		/** @param {number} owner */
		takeFailure(owner) {
			const { failure } = objects[owner];
			if (failure.type !== "lost") objects[owner].failure = undefined;
			return failure;
		},
		getLastException: () => lastException,
		/** @param {number} owner */
		close(owner) {
			objects[owner].device.destroy();
			devices.delete(objects[owner].device);
			table.remove(owner);
		},
	};

	return {
		imports: Object.fromEntries(Object.entries(functions).map(([name, call]) => [name, catchExceptions(call)])),
		methods,
		close: () => devices.forEach((device) => device.destroy()),
	};
}
