package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

type lightFlags struct {
	Environment string             `help:"Light the scene with this equirectangular .hdr, PNG, JPEG, WebP or KTX2, instead of the sky and sun." placeholder:"F"`
	Lights      float32            `default:"1" help:"Scale the model's own lights; 0 turns them off." placeholder:"X"`
	Exposure    float32            `default:"1" help:"Scale all light." placeholder:"X"`
	ToneMap     components.ToneMap `default:"neutral" help:"The tone map: neutral, agx or aces." placeholder:"NAME"`
	NoToneMap   bool               `help:"Clip bright light, and show unlit colours exactly."`
	NoShadows   bool               `help:"Draw no shadows."`
}

func (f *lightFlags) loadEnvironment(options ...loaders.Option) (env components.Environment, err error) {
	if !(f.Exposure > 0) {
		return env, fmt.Errorf("--exposure is %v, expected a positive value", f.Exposure)
	}
	if !(f.Lights >= 0) {
		return env, fmt.Errorf("--lights is %v, expected at least 0", f.Lights)
	}
	env = components.Environment{Exposure: components.Float(f.Exposure), ModelLights: components.Float(f.Lights), ToneMap: f.ToneMap, NoToneMap: f.NoToneMap, NoShadows: f.NoShadows}
	if f.Environment != "" {
		if env.Image, err = loadTexture(f.Environment, options...); err != nil {
			return env, fmt.Errorf("--environment: %w", err)
		}
	}
	return env, nil
}

func loadTexture(path string, options ...loaders.Option) (*asset.Texture, error) {
	return loaders.Texture(os.DirFS(filepath.Dir(path)), filepath.Base(path), options...)
}

func (f *lightFlags) warnIfOverexposed(model *asset.Model, path string) {
	var lux float32
	for _, light := range model.Lights {
		if light.Kind == asset.DirectionalLight {
			lux = max(lux, light.Intensity)
			continue
		}
		// Half the model's size approximates the distance of a light inside it.
		distance := max(model.Rest.Nodes[light.Node].Col(3).Vec3().Sub(model.Bounds.Center()).Len(), model.Bounds.Size().Len()/2)
		if light.Range == 0 || light.Range > distance {
			lux = max(lux, light.Intensity/(distance*distance))
		}
	}
	if overexposure := lux * f.Lights * f.Exposure / math.Pi; overexposure > 30 {
		fmt.Fprintf(os.Stderr, "sinew: warning: %s: its lights are %.0f times as bright as white; try --lights %.2g\n", path, overexposure, f.Lights/overexposure)
	}
}
