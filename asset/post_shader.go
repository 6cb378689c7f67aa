package asset

// A PostShader is a parsed .postShader file: WGSL that computes each pixel of the image from the scene's colour and depth.
// It has a material shader's Name, Params, Textures and Code, and its other fields are zero. Read one with
// loaders.PostShader, and run it through components.PostEffect.
type PostShader MaterialShader

// WithTexture returns a copy of the shader that samples texture under this name. The copy is compiled when it is first used.
func (s *PostShader) WithTexture(name string, texture *Texture) (*PostShader, error) {
	clone, err := (*MaterialShader)(s).WithTexture(name, texture)
	return (*PostShader)(clone), err
}
