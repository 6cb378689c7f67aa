package loaders

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/loaders/internal/jsondecode"
)

// gltfDocument and the types below are the parts of glTF's JSON that are read. A pointer is an optional property whose
// absence differs from 0.
type gltfDocument struct {
	Asset              gltfAsset        `json:"asset"`
	ExtensionsUsed     []string         `json:"extensionsUsed"`
	ExtensionsRequired []string         `json:"extensionsRequired"`
	Scene              int              `json:"scene"`
	Scenes             []gltfScene      `json:"scenes"`
	Nodes              []gltfNode       `json:"nodes"`
	Meshes             []gltfMesh       `json:"meshes"`
	Skins              []gltfSkin       `json:"skins"`
	Animations         []gltfAnimation  `json:"animations"`
	Accessors          []gltfAccessor   `json:"accessors"`
	BufferViews        []gltfBufferView `json:"bufferViews"`
	Buffers            []gltfBuffer     `json:"buffers"`
	Materials          []gltfMaterial   `json:"materials"`
	Textures           []gltfTexture    `json:"textures"`
	Samplers           []gltfSampler    `json:"samplers"`
	Images             []gltfImage      `json:"images"`
	Cameras            []gltfCamera     `json:"cameras"`
	Extensions         struct {
		Punctual struct {
			Lights []gltfLight `json:"lights"`
		} `json:"KHR_lights_punctual"`
		Variants gltfVariants `json:"KHR_materials_variants"`
	} `json:"extensions"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfAsset struct {
	Generator  string `json:"generator"`
	Version    string `json:"version"`
	MinVersion string `json:"minVersion"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfScene struct {
	Name  string `json:"name"`
	Nodes []int  `json:"nodes"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfNode struct {
	Name        string      `json:"name"`
	Children    []int       `json:"children"`
	Matrix      *mgl32.Mat4 `json:"matrix"`
	Translation mgl32.Vec3  `json:"translation"`
	Rotation    *mgl32.Vec4 `json:"rotation"`
	Scale       *mgl32.Vec3 `json:"scale"`
	Mesh        *int        `json:"mesh"`
	Skin        *int        `json:"skin"`
	Camera      *int        `json:"camera"`
	Weights     []float32   `json:"weights"`
	Extensions  struct {
		Punctual struct {
			Light *int `json:"light"`
		} `json:"KHR_lights_punctual"`
		Visibility struct {
			Visible *bool `json:"visible"`
		} `json:"KHR_node_visibility"`
		Instancing struct {
			Attributes map[string]int `json:"attributes"`
		} `json:"EXT_mesh_gpu_instancing"`
	} `json:"extensions"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfMesh struct {
	Name       string          `json:"name"`
	Primitives []gltfPrimitive `json:"primitives"`
	Weights    []float32       `json:"weights"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfPrimitive struct {
	Attributes map[string]int   `json:"attributes"`
	Indices    *int             `json:"indices"`
	Material   *int             `json:"material"`
	Mode       *int             `json:"mode"`
	Targets    []map[string]int `json:"targets"`
	Extensions struct {
		Draco *gltfDraco `json:"KHR_draco_mesh_compression"`

		Variants gltfVariantMappings `json:"KHR_materials_variants"`
	} `json:"extensions"`
}

type gltfSkin struct {
	Joints              []int `json:"joints"`
	InverseBindMatrices *int  `json:"inverseBindMatrices"`
}

type gltfAnimation struct {
	Name     string           `json:"name"`
	Channels []gltfChannel    `json:"channels"`
	Samplers []gltfKeySampler `json:"samplers"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfChannel struct {
	Sampler *int `json:"sampler"`
	Target  struct {
		Node *int   `json:"node"`
		Path string `json:"path"`

		Extensions struct {
			Pointer struct {
				Pointer string `json:"pointer"`
			} `json:"KHR_animation_pointer"`
		} `json:"extensions"`
	} `json:"target"`
}

type gltfKeySampler struct {
	Input         *int   `json:"input"`
	Output        *int   `json:"output"`
	Interpolation string `json:"interpolation"`
}

type gltfAccessor struct {
	BufferView    *int          `json:"bufferView"`
	ByteOffset    int           `json:"byteOffset"`
	ComponentType componentType `json:"componentType"`
	Count         int           `json:"count"`
	Type          string        `json:"type"`
	Normalized    bool          `json:"normalized"`
	Sparse        *gltfSparse   `json:"sparse"`

	decoded []byte // the tightly packed elements of a Draco primitive, in place of a buffer view
}

type gltfSparse struct {
	Count   int             `json:"count"`
	Indices gltfSparseArray `json:"indices"`
	Values  gltfSparseArray `json:"values"`
}

type gltfSparseArray struct {
	BufferView    *int          `json:"bufferView"`
	ByteOffset    int           `json:"byteOffset"`
	ComponentType componentType `json:"componentType"`
}

type gltfBufferView struct {
	Buffer     int `json:"buffer"`
	ByteOffset int `json:"byteOffset"`
	ByteLength int `json:"byteLength"`
	ByteStride int `json:"byteStride"`
	Extensions struct {
		EXT *gltfMeshopt `json:"EXT_meshopt_compression"`
		KHR *gltfMeshopt `json:"KHR_meshopt_compression"`
	} `json:"extensions"`
}

type gltfMeshopt struct {
	Buffer     int    `json:"buffer"`
	ByteOffset int    `json:"byteOffset"`
	ByteLength int    `json:"byteLength"`
	ByteStride int    `json:"byteStride"`
	Count      int    `json:"count"`
	Mode       string `json:"mode"`
	Filter     string `json:"filter"`
}

type gltfBuffer struct {
	URI        []byte `json:"uri"`
	ByteLength int    `json:"byteLength"`
}

type gltfMaterial struct {
	Name string `json:"name"`
	PBR  struct {
		BaseColorFactor          *mgl32.Vec4      `json:"baseColorFactor"`
		BaseColorTexture         *gltfTextureInfo `json:"baseColorTexture"`
		MetallicFactor           *float32         `json:"metallicFactor"`
		RoughnessFactor          *float32         `json:"roughnessFactor"`
		MetallicRoughnessTexture *gltfTextureInfo `json:"metallicRoughnessTexture"`
	} `json:"pbrMetallicRoughness"`
	NormalTexture    *gltfTextureInfo `json:"normalTexture"`
	OcclusionTexture *gltfTextureInfo `json:"occlusionTexture"`
	EmissiveTexture  *gltfTextureInfo `json:"emissiveTexture"`
	EmissiveFactor   mgl32.Vec3       `json:"emissiveFactor"`
	AlphaMode        string           `json:"alphaMode"`
	AlphaCutoff      *float32         `json:"alphaCutoff"`
	DoubleSided      bool             `json:"doubleSided"`
	Extensions       struct {
		Unlit              *struct{}               `json:"KHR_materials_unlit"`
		SpecularGlossiness *gltfSpecularGlossiness `json:"KHR_materials_pbrSpecularGlossiness"`
		Emissive           struct {
			Strength *float32 `json:"emissiveStrength"`
		} `json:"KHR_materials_emissive_strength"`
		Transmission struct {
			Factor  float32          `json:"transmissionFactor"`
			Texture *gltfTextureInfo `json:"transmissionTexture"`
		} `json:"KHR_materials_transmission"`
		Volume struct {
			Thickness           float32          `json:"thicknessFactor"`
			Texture             *gltfTextureInfo `json:"thicknessTexture"`
			AttenuationColor    *mgl32.Vec3      `json:"attenuationColor"`
			AttenuationDistance float64          `json:"attenuationDistance"`
		} `json:"KHR_materials_volume"`
		Specular struct {
			Factor       *float32         `json:"specularFactor"`
			Color        *mgl32.Vec3      `json:"specularColorFactor"`
			Texture      *gltfTextureInfo `json:"specularTexture"`
			ColorTexture *gltfTextureInfo `json:"specularColorTexture"`
		} `json:"KHR_materials_specular"`
		IOR struct {
			Value *float32 `json:"ior"`
		} `json:"KHR_materials_ior"`
		Dispersion struct {
			Value float32 `json:"dispersion"`
		} `json:"KHR_materials_dispersion"`
		Clearcoat           gltfClearcoat           `json:"KHR_materials_clearcoat"`
		Sheen               gltfSheen               `json:"KHR_materials_sheen"`
		Iridescence         gltfIridescence         `json:"KHR_materials_iridescence"`
		Anisotropy          gltfAnisotropy          `json:"KHR_materials_anisotropy"`
		DiffuseTransmission gltfDiffuseTransmission `json:"KHR_materials_diffuse_transmission"`
		Retroreflection     gltfRetroreflection     `json:"KHR_materials_retroreflection"`
	} `json:"extensions"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfSpecularGlossiness struct {
	DiffuseFactor    *mgl32.Vec4      `json:"diffuseFactor"`
	DiffuseTexture   *gltfTextureInfo `json:"diffuseTexture"`
	SpecularFactor   *mgl32.Vec3      `json:"specularFactor"`
	GlossinessFactor *float32         `json:"glossinessFactor"`
	Texture          *gltfTextureInfo `json:"specularGlossinessTexture"`
}

type gltfTextureInfo struct {
	Index      int      `json:"index"`
	TexCoord   int      `json:"texCoord"`
	Scale      *float32 `json:"scale"`
	Strength   *float32 `json:"strength"`
	Extensions struct {
		Transform *struct {
			Offset   mgl32.Vec2  `json:"offset"`
			Rotation float32     `json:"rotation"`
			Scale    *mgl32.Vec2 `json:"scale"`
			TexCoord *int        `json:"texCoord"`
		} `json:"KHR_texture_transform"`
	} `json:"extensions"`
}

type gltfTexture struct {
	Sampler    *int `json:"sampler"`
	Source     *int `json:"source"`
	Extensions struct {
		WebP struct {
			Source *int `json:"source"`
		} `json:"EXT_texture_webp"`
		KTX2 struct {
			Source *int `json:"source"`
		} `json:"KHR_texture_basisu"`
	} `json:"extensions"`
}

type gltfSampler struct {
	MagFilter int `json:"magFilter"`
	MinFilter int `json:"minFilter"`
	WrapS     int `json:"wrapS"`
	WrapT     int `json:"wrapT"`
}

type gltfImage struct {
	Name       string `json:"name"`
	URI        []byte `json:"uri"`
	BufferView *int   `json:"bufferView"`
}

type gltfCamera struct {
	Name         string          `json:"name"`
	Perspective  *gltfProjection `json:"perspective"`
	Orthographic *gltfProjection `json:"orthographic"`

	Extras jsondecode.Raw `json:"extras"`
}

type gltfProjection struct {
	YFOV float32 `json:"yfov"`
	YMag float32 `json:"ymag"`
	Near float32 `json:"znear"`
	Far  float32 `json:"zfar"`
}

type gltfLight struct {
	Name      string      `json:"name"`
	Type      string      `json:"type"`
	Color     *mgl32.Vec3 `json:"color"`
	Intensity *float32    `json:"intensity"`
	Range     float32     `json:"range"`
	Spot      struct {
		Inner float32  `json:"innerConeAngle"`
		Outer *float32 `json:"outerConeAngle"`
	} `json:"spot"`

	Extras jsondecode.Raw `json:"extras"`
}
