// Reads the descriptors of gpu/internal/driver, which have webgpu.h's 64-bit layout, as WebGPU dictionaries.
// Each structure lists the same fields in the same order as descriptors.go. One whose name begins with _ is skipped.

/**
 * @typedef {object} Reader
 * @property {import("./sinew.js").Memory} memory
 * @property {(handle: number) => any} getObject
 *
 * @typedef {object} Type
 * @property {number} size
 * @property {number} alignment
 * @property {(reader: Reader, address: number) => any} read
 */

/** @type {(size: number, read: (view: DataView, address: number) => number) => Type} */
const defineScalar = (size, read) => ({ size, alignment: size, read: (reader, address) => read(reader.memory.view, address) });

/** @type {(type: Type, convert: (value: any, reader: Reader) => any) => Type} */
const convertType = (type, convert) => ({ ...type, read: (reader, address) => convert(type.read(reader, address), reader) });

/** @type {(names: string) => Type} names starts at the value 1, and has _ for each value that means "undefined". */
function defineEnum(names) {
	const values = `_ ${names}`.split(/\s+/).map((name) => (name === "_" ? undefined : name));
	return convertType(u32, (value) => values[value]);
}

/** @type {(fields: Record<string, Type>) => Type} */
function defineStruct(fields) {
	let size = 0;
	const members = Object.entries(fields).map(([name, type]) => {
		const offset = Math.ceil(size / type.alignment) * type.alignment;
		size = offset + type.size;
		return { name, type, offset };
	});
	const alignment = Math.max(...members.map(({ type }) => type.alignment));
	const namedMembers = members.filter(({ name }) => !name.startsWith("_"));
	return {
		size: Math.ceil(size / alignment) * alignment,
		alignment,
		read(reader, address) {
			/** @type {Record<string, any>} */
			const value = {};
			for (const { name, type, offset } of namedMembers) value[name] = type.read(reader, address + offset);
			return value;
		},
	};
}

/** @type {(type: Type) => Type} */
const definePointer = (type) => convertType(u64, (address, reader) => (address ? type.read(reader, address) : undefined));

/** @type {(type: Type) => Type} */
const defineArray = (type) =>
	convertType(defineStruct({ length: u64, address: u64 }), ({ length, address }, reader) =>
		Array.from({ length }, (_, i) => type.read(reader, address + i * type.size)),
	);

/** @type {(presenceField: string, fields: Record<string, Type>) => Type} */
const defineOptional = (presenceField, fields) => convertType(defineStruct(fields), (value) => (value[presenceField] ? value : undefined));

const u16 = defineScalar(2, (view, address) => view.getUint16(address, true));
const u32 = defineScalar(4, (view, address) => view.getUint32(address, true));
const i32 = defineScalar(4, (view, address) => view.getInt32(address, true));
const u64 = defineScalar(8, (view, address) => view.getUint32(address, true) + view.getUint32(address + 4, true) * 2 ** 32);
const f32 = defineScalar(4, (view, address) => view.getFloat32(address, true));
const f64 = defineScalar(8, (view, address) => view.getFloat64(address, true));
const bool = convertType(u32, Boolean);
const optionalU32 = convertType(u32, (value) => (value === 0xffffffff ? undefined : value));
const handle = convertType(u64, (value, reader) => (value ? reader.getObject(value) : undefined));
const string = convertType(defineStruct({ address: u64, length: u64 }), ({ address, length }, reader) =>
	address ? reader.memory.getString(address, length) : undefined,
);

/** @type {(names: string) => string} */
const addSRGB = (names) => names.replace(/\S+/g, "$& $&-srgb");
const textureFormatNames = `r8unorm r8snorm r8uint r8sint r16uint r16sint r16float rg8unorm rg8snorm rg8uint rg8sint r32float r32uint r32sint
	rg16uint rg16sint rg16float ${addSRGB("rgba8unorm")} rgba8snorm rgba8uint rgba8sint ${addSRGB("bgra8unorm")} rgb10a2uint rgb10a2unorm
	rg11b10ufloat rgb9e5ufloat rg32float rg32uint rg32sint rgba16uint rgba16sint rgba16float rgba32float rgba32uint rgba32sint
	stencil8 depth16unorm depth24plus depth24plus-stencil8 depth32float depth32float-stencil8
	${addSRGB("bc1-rgba-unorm bc2-rgba-unorm bc3-rgba-unorm")} bc4-r-unorm bc4-r-snorm bc5-rg-unorm bc5-rg-snorm bc6h-rgb-ufloat bc6h-rgb-float
	${addSRGB("bc7-rgba-unorm etc2-rgb8unorm etc2-rgb8a1unorm etc2-rgba8unorm")} eac-r11unorm eac-r11snorm eac-rg11unorm eac-rg11snorm
	${addSRGB("astc-4x4-unorm")}`;
const textureFormat = defineEnum(textureFormatNames);

/** @type {(name: GPUTextureFormat) => number} */
export const getFormatValue = (name) => textureFormatNames.split(/\s+/).indexOf(name) + 1;

const vertexFormat = defineEnum(
	`${"uint8 sint8 unorm8 snorm8 uint16 sint16 unorm16 snorm16 float16".replace(/\S+/g, "$& $&x2 $&x4")}
	${"float32 uint32 sint32".replace(/\S+/g, "$& $&x2 $&x3 $&x4")} unorm10-10-10-2`,
);
const viewDimension = defineEnum("1d 2d 2d-array cube cube-array 3d");
const aspect = defineEnum("all stencil-only depth-only");
const addressMode = defineEnum("clamp-to-edge repeat mirror-repeat");
const filter = defineEnum("nearest linear");
const compare = defineEnum("never less equal less-equal greater not-equal greater-equal always");
const loadOp = defineEnum("load clear");
const storeOp = defineEnum("store discard");
const blendFactor = defineEnum("zero one src one-minus-src src-alpha one-minus-src-alpha dst one-minus-dst dst-alpha one-minus-dst-alpha");

const header = { _next: u64, label: string };
const chain = defineStruct({ _next: u64, _type: u32 });
export const extent = defineStruct({ width: u32, height: u32, depthOrArrayLayers: u32 });

const bindGroupLayoutEntry = defineStruct({
	_next: u64,
	binding: u32,
	visibility: u64,
	buffer: defineOptional("type", { _next: u64, type: defineEnum("_ uniform storage read-only-storage"), hasDynamicOffset: bool, minBindingSize: u64 }),
	sampler: defineOptional("type", { _next: u64, type: defineEnum("_ filtering non-filtering comparison") }),
	texture: defineOptional("sampleType", {
		_next: u64, sampleType: defineEnum("_ float unfilterable-float depth sint uint"), viewDimension, multisampled: bool,
	}),
	storageTexture: defineOptional("access", { _next: u64, access: defineEnum("_ write-only read-only read-write"), format: textureFormat, viewDimension }),
});

const bindGroupEntry = convertType(
	defineStruct({ _next: u64, binding: u32, buffer: handle, offset: u64, size: u64, sampler: handle, view: handle }),
	({ binding, buffer, offset, size, sampler, view }) => ({ binding, resource: sampler ?? view ?? { buffer, offset, size } }),
);

const constants = convertType(defineArray(defineStruct({ _next: u64, key: string, value: f64 })), (entries) =>
	Object.fromEntries(entries.map((/** @type {{key: string, value: number}} */ { key, value }) => [key, value])),
);
const stage = { _next: u64, module: handle, entryPoint: string, constants };
const vertexBufferLayout = defineStruct({
	stepMode: defineEnum("_ vertex instance"),
	arrayStride: u64,
	attributes: defineArray(defineStruct({ format: vertexFormat, offset: u64, shaderLocation: u32 })),
});
const blendComponent = defineStruct({ operation: defineEnum("add subtract reverse-subtract min max"), srcFactor: blendFactor, dstFactor: blendFactor });
const colorTarget = defineStruct({
	_next: u64, format: textureFormat, blend: definePointer(defineStruct({ color: blendComponent, alpha: blendComponent })), writeMask: u64,
});
const fourWords = { ...u32, size: 16 };
const depthStencil = defineStruct({
	_next: u64, format: textureFormat, depthWriteEnabled: bool, depthCompare: compare, _stencilFront: fourWords, _stencilBack: fourWords,
	_readMask: u32, _writeMask: u32, depthBias: i32, depthBiasSlopeScale: f32, depthBiasClamp: f32,
});

const colorAttachment = defineStruct({
	_next: u64, view: handle, _depthSlice: u32, resolveTarget: handle, loadOp, storeOp, clearValue: defineStruct({ r: f64, g: f64, b: f64, a: f64 }),
});
const depthAttachment = defineStruct({ view: handle, depthLoadOp: loadOp, depthStoreOp: storeOp, depthClearValue: f32, depthReadOnly: bool });
const timestampWrites = definePointer(defineStruct({ querySet: handle, beginningOfPassWriteIndex: u32, endOfPassWriteIndex: u32 }));

export const bufferCopy = defineStruct({ offset: u64, bytesPerRow: u32, rowsPerImage: u32, buffer: handle });
export const textureCopy = defineStruct({ texture: handle, mipLevel: u32, origin: defineStruct({ x: u32, y: u32, z: u32 }), aspect });
export const surfaceConfiguration = defineStruct({ _next: u64, _device: u64, format: textureFormat, usage: u64, width: u32, height: u32 });

/** @type {Record<string, Type>} The descriptor of each type of object, by its name in driver.Kinds. */
export const descriptors = {
	RenderPassEncoder: defineStruct({
		...header, colorAttachments: defineArray(colorAttachment), depthStencilAttachment: definePointer(depthAttachment), _occlusionQuerySet: u64, timestampWrites,
	}),
	ComputePassEncoder: defineStruct({ ...header, timestampWrites }),
	CommandEncoder: defineStruct(header),
	CommandBuffer: defineStruct(header),
	BindGroup: defineStruct({ ...header, layout: handle, entries: defineArray(bindGroupEntry) }),
	RenderPipeline: defineStruct({
		...header,
		layout: handle,
		vertex: defineStruct({ ...stage, buffers: defineArray(vertexBufferLayout) }),
		primitive: defineStruct({
			_next: u64, topology: defineEnum("point-list line-list line-strip triangle-list triangle-strip"), _stripIndexFormat: u32,
			frontFace: defineEnum("ccw cw"), cullMode: defineEnum("none front back"), _unclippedDepth: u32,
		}),
		depthStencil: definePointer(depthStencil),
		multisample: defineStruct({ _next: u64, count: u32, mask: u32, alphaToCoverageEnabled: bool }),
		fragment: definePointer(defineStruct({ ...stage, targets: defineArray(colorTarget) })),
	}),
	ComputePipeline: defineStruct({ ...header, layout: handle, compute: defineStruct(stage) }),
	PipelineLayout: defineStruct({ ...header, bindGroupLayouts: defineArray(handle) }),
	BindGroupLayout: defineStruct({ ...header, entries: defineArray(bindGroupLayoutEntry) }),
	ShaderModule: defineStruct({ source: definePointer(defineStruct({ _chain: chain, code: string })), label: string }),
	Sampler: defineStruct({
		...header, addressModeU: addressMode, addressModeV: addressMode, addressModeW: addressMode,
		magFilter: filter, minFilter: filter, mipmapFilter: filter, lodMinClamp: f32, lodMaxClamp: f32, compare, maxAnisotropy: u16,
	}),
	TextureView: defineStruct({
		...header, format: textureFormat, dimension: viewDimension,
		baseMipLevel: u32, mipLevelCount: optionalU32, baseArrayLayer: u32, arrayLayerCount: optionalU32, aspect,
	}),
	Texture: defineStruct({ ...header, usage: u64, dimension: defineEnum("1d 2d 3d"), size: extent, format: textureFormat, mipLevelCount: u32, sampleCount: u32 }),
	Buffer: defineStruct({ ...header, usage: u64, size: u64 }),
	QuerySet: defineStruct({ ...header, type: defineEnum("occlusion timestamp"), count: u32 }),
	Surface: defineStruct(header),
};
