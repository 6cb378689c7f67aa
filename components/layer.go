package components

// A Layer plays a clip on top of an [Animator]'s own, on the joints that the clip has keys for. The zero value does nothing.
type Layer struct {
	// Clip is a clip's name, or its index in decimal. The empty name turns the layer off.
	Clip string
	// Weight runs from 0, no effect, to 1.
	Weight float32
	// Time, Speed, Mode and Finished are as in [Animator].
	Speed    Optional[float32]
	Time     float64
	Mode     Mode
	Finished bool
	// Additive adds the clip's difference from its first frame to the pose below, instead of replacing that pose.
	Additive bool
	// Ease, with [Once], is the layer's fade-in and fade-out duration, in seconds of the clip.
	// Without it the layer holds its last pose.
	Ease float32
	// Joint masks the layer to that joint's subtree. Except excludes another joint's subtree.
	Joint, Except string
}

// Busy reports whether the layer is playing: it has a clip that is not finished.
func (l *Layer) Busy() bool { return l.Clip != "" && !l.Finished }
