package main

import (
	"errors"
	"fmt"
	"image/color"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/cli"
	"github.com/sinew/sinew/window"
)

type viewCmd struct {
	File     string            `arg:"" help:"A .glb or .gltf model, or a .lua graph."`
	Clip     string            `help:"The clip to play, by name or index (default: the first)." placeholder:"C"`
	Variant  string            `help:"The material variant, by name or index." placeholder:"V"`
	Time     float64           `help:"Seconds into the clip, or the graph, at the first frame." placeholder:"T"`
	Crowd    int               `default:"1" help:"How many copies to show, each at its own time." placeholder:"N"`
	Shader   components.Shader `help:"Draw everything with this shader, such as pbr, lambert, phong, unlit or glass." placeholder:"S"`
	Material string            `help:"Draw everything with this material shader, whose params --set gives values." placeholder:"F.materialShader"`
	Mesh     []string          `sep:"none" help:"Draw this model on the points of a graph. Repeat it for each value of the column variant." placeholder:"F.glb"`
	Camera   *int              `help:"Look through this camera of the file's, counted from 0." placeholder:"N"`
	Out      cli.PNGName       `help:"Save the last frame as a PNG, with no window." placeholder:"F.png"`
	Frames   int               `default:"1" help:"With --out, how many frames to run, 1/60 s apart." placeholder:"N"`
	Size     cli.Size          `default:"1280x720" help:"The size of the image or window." placeholder:"WxH"`
	loadFlags
	lightFlags
	spriteFlags
	graphFlags
}

// A subject is what the viewer shows.
type subject interface {
	// initCamera positions the viewer's camera, before the first frame.
	initCamera(v *viewer) error
	// add adds the subject's entities to the frame. The viewer's window is nil with --out.
	add(v *viewer) error
	// formatCaption returns the status text and the key bindings.
	formatCaption() string
	// getMaterial returns the Material of its entities.
	getMaterial() *components.Material
}

// A viewer shows a subject through an orbit camera.
type viewer struct {
	engine *sinew.Engine
	window *window.Window
	aspect float32

	orbit  components.Orbit
	camera components.Camera
	// transform and parent position the camera until the mouse moves it.
	transform components.Transform
	parent    *components.Parent
}

func (c *viewCmd) Run() error {
	if c.Frames < 1 {
		return fmt.Errorf("--frames is %d, expected at least 1", c.Frames)
	}
	environment, err := c.loadEnvironment(c.getLoadOptions()...)
	if err != nil {
		return err
	}
	if c.AlphaMode == components.AlphaAdditive && c.Environment == "" {
		environment.Background = components.Some(mgl32.Vec3{0.01, 0.01, 0.012}) // The sky would wash out added light.
	}
	open := c.openModel
	if isGraph(c.File) {
		open = c.openGraph
	} else if len(c.Mesh) > 0 || c.hasSpriteFlag() {
		return fmt.Errorf("%s: --mesh, --sprite, --flipbook, --alpha-mode and --stretch are for graphs", c.File)
	}
	var content subject
	if c.Material != "" {
		content, err = c.openMaterial(open)
	} else {
		content, err = open()
	}
	if err != nil {
		return err
	}
	v := viewer{aspect: float32(c.Size.Width) / float32(c.Size.Height)}
	options := sinew.Options{Width: c.Size.Width, Height: c.Size.Height, Profile: c.Out != "" && c.Frames > 1}
	if c.Out == "" {
		v.window, err = window.Open(window.Options{Title: c.File, Width: c.Size.Width, Height: c.Size.Height})
		if errors.Is(err, window.ErrNoDisplay) {
			return fmt.Errorf("%w; save an image with --out F.png", err)
		} else if err != nil {
			return err
		}
		defer v.window.Close()
		options.Window = v.window
	}
	if v.engine, err = sinew.New(options); err != nil {
		return err
	}
	defer v.engine.Close()
	v.engine.Renderer().Environment = environment
	if err := content.initCamera(&v); err != nil {
		return err
	}
	if c.Out != "" {
		return v.save(content, string(c.Out), c.Frames)
	}
	return v.show(content)
}

func (v *viewer) setOrbit(orbit components.Orbit) {
	v.orbit, v.transform, v.parent, v.camera = orbit, orbit.Transform(), nil, components.Camera{Near: orbit.Distance / 1000}
}

func (v *viewer) draw(content subject, seconds float64) error {
	v.engine.Add(sinew.Item{Transform: &v.transform, Parent: v.parent, Camera: &v.camera})
	if err := content.add(v); err != nil {
		return err
	}
	return v.engine.Frame(seconds)
}

func (v *viewer) show(content subject) error {
	for v.window.Next() && !v.window.Pressed(window.KeyEscape) {
		if v.window.Pressed(window.KeyF11) {
			v.window.SetFullscreen(!v.window.Fullscreen())
		}
		if cli.ControlOrbit(&v.orbit, v.window) {
			v.setOrbit(v.orbit)
		}
		stats, scale := v.engine.Stats(), v.window.Scale()
		cpuTime := stats.Total - stats.Waiting
		caption := fmt.Sprintf("%.1f ms a frame, %.2f ms of CPU, kernel %s\n%s",
			1000*v.window.Delta(), float64(cpuTime)/float64(time.Millisecond), stats.Kernel, content.formatCaption())
		width, height := v.engine.Overlay().TextSize(14*scale, caption)
		v.engine.Overlay().Rect(0, 0, width+16*scale, height+16*scale, color.NRGBA{A: 140})
		v.engine.Overlay().Text(8*scale, 8*scale, 14*scale, color.White, caption)
		if err := v.draw(content, v.window.Delta()); err != nil {
			return err
		}
	}
	return nil
}

func (v *viewer) save(content subject, path string, frames int) error {
	var report stageReport
	for frame := range frames {
		if err := v.draw(content, float64(min(frame, 1))/60); err != nil {
			return err
		}
		report.add(v.engine)
	}
	img, err := v.engine.Image()
	if err != nil {
		return err
	}
	if err := cli.SavePNG(path, img); err != nil {
		return err
	}
	report.print(v.engine, path)
	return nil
}
