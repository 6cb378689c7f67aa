package main

// clip is a loop, given by its pose at each phase from 0 to 1.
type clip struct {
	name    string
	seconds float64
	pose    func(phase float64) *pose
}

var clips = []clip{
	{"Idle", 5, idle},
	{"Walk", walk.seconds, walk.pose},
	{"Run", run.seconds, run.pose},
	{"Wave", 2.4, greet},
	{"Swing", 1, slash},
}

var relaxed = armPose{forward: 1, out: 13, twist: -10, elbow: 15}

// stand keeps both feet where every standing clip has them, so that fading between those clips slides nothing.
func (p *pose) stand() {
	p.setLeg(left, plant(vec{0.115, 0, 0.02}, 0, 10))
	p.setLeg(right, plant(vec{0.115, 0, -0.025}, 0, 13))
}

// idle breathes twice while it shifts its weight from foot to foot and looks about.
func idle(phase float64) *pose {
	p := restPose()
	breath, onLeft := wave(2*phase, 0.4), wave(phase, 0.25)
	gaze := spline([]key{
		{0, vec{}}, {0.12, vec{}}, {0.24, vec{-2, 17, 2}}, {0.42, vec{-1, 19, 3}},
		{0.58, vec{2, -12, -2}}, {0.78, vec{1, -14, -2}}, {0.92, vec{}}, {1, vec{}},
	}, vec{}, vec{}, phase)
	p.setTrunk(
		vec{0.024 * onLeft, -0.001 - 0.002*onLeft*onLeft, 0},
		vec{1, 2 * onLeft, 2.2 * onLeft},
		vec{-1.3 * breath, 0.15 * gaze[1], -1.8 * wave(phase, 0.29)},
		gaze.Add(vec{-0.6 * breath}),
	)
	p.stand()
	for _, s := range sides {
		arm := relaxed
		arm.out += breath + 1.5*float64(s)*wave(phase, 0.32)
		arm.elbow += 2 * wave(2*phase, 0.5)
		p.setArm(s, arm)
		p[s.joint(shoulder)].position[1] += 0.003 * breath
	}
	return p
}

// greet raises the right hand, waves it three times and lowers it.
func greet(phase float64) *pose {
	p := restPose()
	raised := smoothstep(0, 0.22, phase) * smoothstep(1, 0.76, phase)
	waving := smoothstep(0.12, 0.26, phase) * smoothstep(0.86, 0.72, phase)
	flutter := func(lag float64) float64 { return waving * wave(5*phase, lag) }
	p.setTrunk(
		vec{0.02 * raised, -0.001 - 0.002*raised, 0}, vec{1, 0, 1.5 * raised},
		vec{-2 * raised, -5 * raised, -5*raised + 0.6*flutter(0)}, vec{-3, -3, 6}.Mul(raised),
	)
	p.stand()
	p.setArm(left, relaxed)
	p.setArm(right, armPose{
		forward: mix(relaxed.forward, 10, raised), out: mix(relaxed.out, 84, raised) + 5*flutter(0),
		twist: mix(relaxed.twist, 72, raised), elbow: mix(relaxed.elbow, 76, smoothstep(0, 0.7, raised)) + 20*flutter(0.05),
		pronation: 10 * raised, deviation: 14 * flutter(0.2), extension: 16 * raised,
	})
	return p
}

// slash winds up over the right shoulder, cuts down across the body at about 0.45, and recovers.
func slash(phase float64) *pose {
	through := func(rest, woundUp, striking, followed vec) vec {
		return spline([]key{{0, rest}, {0.32, woundUp}, {0.45, striking}, {0.58, followed}, {1, rest}}, vec{}, vec{}, phase)
	}
	p := restPose()
	trunk := through(vec{}, vec{-6, -36, -4}, vec{8, 10, 0}, vec{15, 34, 4})
	shift := through(vec{0, -0.001, 0}, vec{-0.02, -0.022, -0.025}, vec{0, -0.04, 0.02}, vec{0.025, -0.05, 0.03})
	p.setTrunk(shift, trunk.Mul(0.35), trunk, trunk.Mul(0.2))
	p.stand()

	atRest := vec{relaxed.forward, relaxed.out, relaxed.twist}
	upper := through(atRest, vec{100, 55, 55}, vec{90, 14, 0}, vec{52, -20, -45})
	lower := through(vec{relaxed.elbow}, vec{78, 14}, vec{28, -25}, vec{16, -45})
	p.setArm(right, armPose{forward: upper[0], out: upper[1], twist: upper[2], elbow: lower[0], deviation: lower[1]})

	upper = through(atRest, vec{36, 24, -30}, vec{0, 26, -20}, vec{-28, 28, -10})
	lower = through(vec{relaxed.elbow}, vec{55}, vec{62}, vec{50})
	p.setArm(left, armPose{forward: upper[0], out: upper[1], twist: upper[2], elbow: lower[0]})
	return p
}
