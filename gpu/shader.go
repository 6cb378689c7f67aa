package gpu

import (
	"errors"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// Shader is compiled WGSL.
type Shader struct{ object }

// ShaderError is a WGSL compilation error: the shader's Label, the Line and Column from 1, a one-line Message and the
// compiler's whole Report.
type ShaderError = driver.ShaderError

// NewShader compiles WGSL. Invalid source gives a *ShaderError.
func (d *Device) NewShader(label, wgsl string) (*Shader, error) {
	defer d.lockForCompilation()()
	// The newline keeps empty source from being a null string.
	source := &driver.ShaderSourceWGSL{Chain: driver.ChainedStruct{SType: driver.SourceWGSL}, Code: driver.NewString(wgsl + "\n")}
	s := &Shader{object{dev: d, kind: driver.KindShaderModule, label: label}}
	err := d.compile(nil, []*object{&s.object}, &driver.Header{NextInChain: &source.Chain})
	if shaderError, ok := errors.AsType[*ShaderError](err); ok {
		shaderError.Label = label
	}
	return nilOnError(s, err)
}

// Release releases the shader. Pipelines created from it keep working.
func (s *Shader) Release() {
	if s != nil && s.dev != nil {
		defer s.dev.lockForCompilation()()
		s.releaseLocked()
	}
}
