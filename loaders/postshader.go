package loaders

import (
	"io/fs"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/wgsl"
)

// PostShader reads a .postShader file, a YAML header followed by WGSL, and its includes and textures. The WGSL is
// compiled when it first runs. Of the options, only [MemoryLimit] applies, to each texture.
func PostShader(fsys fs.FS, name string, options ...Option) (*asset.PostShader, error) {
	f, err := readShaderFile(fsys, name, "textures")
	if err != nil {
		return nil, err
	}
	if _, err := wgsl.AnalyzePost(f.name, f.code); err != nil {
		return nil, err
	}
	shader, err := f.createRenderShader(fsys, options)
	return (*asset.PostShader)(shader), err
}
