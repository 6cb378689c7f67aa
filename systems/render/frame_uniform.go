package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
)

// frameUniform is laid out as Frame in frame.wgsl.
type frameUniform struct {
	viewProjection                  mgl32.Mat4
	position                        mgl32.Vec3
	orthographic                    uint32
	right                           mgl32.Vec3
	pixelSize                       float32
	up                              mgl32.Vec3
	depthSlope                      float32
	forward                         mgl32.Vec3
	far                             float32
	zenith                          mgl32.Vec3
	ambient                         float32
	horizon                         mgl32.Vec3
	near                            float32
	ground                          mgl32.Vec3
	directionalLightCount           uint32
	size                            mgl32.Vec2
	hasEnvironmentMap               uint32
	toneMapped                      uint32
	lightAxes                       [3]mgl32.Vec4
	cascades, casterRects           [scene.MaxCascades]mgl32.Vec4
	cascadeBlendStarts, cascadeEnds mgl32.Vec4
	cascadeCount                    uint32
	exposure                        float32
	transparent                     uint32
	shadowAtlasSize                 float32
	background                      mgl32.Vec3
	time                            float32
	clearColor                      mgl32.Vec4
	tileColumnCount                 uint32
	inverseTileSize, distanceBias   float32
	iblHalfTexel                    float32
	shadowTexel                     float32
	localShadowLayer                uint32
	_                               [2]uint32
	post                            postUniform
	_                               [2][4]uint32 // zeros
}

func newFrameUniform(frame *scene.Frame, env *components.Environment, lights *lightBuffers) frameUniform {
	view, sky := frame.Camera(), getSky(env)
	u := frameUniform{
		viewProjection: view.RelativeToClip(), position: view.Position, right: view.Right, up: view.Up, forward: view.Forward,
		pixelSize: 2 / (view.Projection[5] * float32(view.Height)), depthSlope: view.Projection[10], orthographic: toBit(view.Orthographic()),
		near: view.Camera.Near, far: view.Camera.Far, size: mgl32.Vec2{float32(view.Width), float32(view.Height)},
		zenith: sky.Zenith, horizon: sky.Horizon, ground: sky.Ground, ambient: getAmbient(env), iblHalfTexel: 0.5 / float32(getIBLAtlasWidth(env.Image)),
		directionalLightCount: uint32(lights.directionalCount), hasEnvironmentMap: toBit(env.Image != nil),
		toneMapped: toBit(!env.NoToneMap), exposure: getExposure(env), transparent: toBit(env.Transparent),
		background: getBackground(env), clearColor: getClearColor(env).Vec4(0),
		tileColumnCount: uint32(lights.clusters.ColumnCount), inverseTileSize: 1 / float32(max(lights.clusters.TileSize, 1)), distanceBias: lights.clusters.DistanceBias,
	}
	u.post = newPostUniform(env, view)
	u.setShadows(&frame.Shadows)
	return u
}

func (u *frameUniform) setShadows(s *scene.Shadows) {
	u.cascadeCount, u.shadowAtlasSize = uint32(s.Count), float32(2*s.Size)
	for i, axis := range s.Axes {
		u.lightAxes[i] = axis.Vec4(0)
	}
	eye := s.ToLightSpace(u.position)
	for i, c := range s.Cascades[:s.Count] {
		u.cascades[i] = mgl32.Vec4{float32(eye[0] - c.Center[0]), float32(eye[1] - c.Center[1]), float32(eye[2] - c.Center[2]), 1 / c.Radius}
		// The filter of a point within this rectangle reads only texels of the CasterRect.
		const filterRadius = 3
		center, size, scale := c.CasterRect.Min.Add(c.CasterRect.Max), c.CasterRect.Size().Sub(image.Pt(2*filterRadius, 2*filterRadius)), 1/float32(s.Size)
		u.casterRects[i] = mgl32.Vec4{float32(center.X - s.Size), float32(s.Size - center.Y), float32(size.X), float32(size.Y)}.Mul(scale)
		u.cascadeBlendStarts[i], u.cascadeEnds[i] = c.BlendStart, c.End
	}
}
